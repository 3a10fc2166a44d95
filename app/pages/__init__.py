"""HTML pages in which clips play as skeletons. A page is one file, and fetches nothing."""

from .page import is_page, write_page
from .reel import Reel
