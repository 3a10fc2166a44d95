from .hand_features import extract_features as extract_features
from .recording import Landmarks as Landmarks
from .recording import Recording as Recording
from .tracker.tracker import Tracker as Tracker
