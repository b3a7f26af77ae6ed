"""Images and their labels, from pictures, folders, archives, arrays and published data sets."""

from .collection import Images, open_images
from .pictures import FITS

__all__ = ["FITS", "Images", "open_images"]
