"""Hidden Markov models on any feature arrays. Names load on first use, so importing this costs nothing."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
