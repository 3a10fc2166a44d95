"""Reading and writing: files, archives, videos, cameras and other tools' landmarks."""
