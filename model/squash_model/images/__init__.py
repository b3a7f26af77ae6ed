"""Images and their labels, from pictures, folders, archives, arrays, tables and published data sets."""

from .collection import Images, ImageSource, open_images
from .pictures import FITS

__all__ = ["FITS", "ImageSource", "Images", "open_images"]
