"""Random changes to a batch of training images. Pixels stay whole numbers."""

import torch
from torch import Tensor
from torch.nn import functional

from .recipes import Augmentation


def augment(images: Tensor, limits: Augmentation) -> Tensor:
    """uint8 [images, rows, columns, channels] to float [images, channels, rows, columns], channels last."""
    count, rows, columns, channels = images.shape
    row = _shifted(count, rows, limits.shift)
    column = _shifted(count, columns, limits.shift)
    if limits.mirror:
        column = torch.where(torch.rand(count, 1) < 0.5, column, column.flip(1))
    index = (torch.arange(count).view(-1, 1, 1) * rows + row[:, :, None]) * columns + column[:, None, :]
    moved = images.view(-1, channels).float().index_select(0, index.flatten())
    pixels = moved.view(images.shape).permute(0, 3, 1, 2)
    return _warped(pixels, limits.warp) if limits.warp else pixels


def _shifted(count: int, size: int, limit: int) -> Tensor:
    """For each image, the source of each row or column. The edge repeats."""
    return (torch.arange(size) + torch.randint(-limit, limit + 1, (count, 1))).clamp(0, size - 1)


def _warped(pixels: Tensor, limit: float) -> Tensor:
    matrices = torch.eye(2, 3) + functional.pad(
        torch.empty(len(pixels), 2, 2).uniform_(-limit, limit), (0, 1)
    )
    grid = functional.affine_grid(matrices, list(pixels.shape), align_corners=False)
    warped = functional.grid_sample(pixels, grid, padding_mode="border", align_corners=False)
    return warped.round().contiguous(memory_format=torch.channels_last)
