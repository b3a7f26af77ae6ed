"""The training loop. A run is decided by its recipe and images, and goes on from its last finished epoch."""

import hashlib
import io
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from squash_model.errors import SquashError
from squash_model.files import write_whole
from squash_model.paths import cache_dir

from .augment import augment
from .budget import Budget, layers_in_ram
from .export import to_onnx
from .layers import Net
from .muon import Muon
from .pruning import prune, settle, thin
from .recipes import Recipe

SCORING_BATCH = 100
NORM_IMAGES = 10_000  # that settle the batch norm before it is folded
EXACT_RATE = 0.1  # the exact epoch's first step, relative to the first epoch's
THINNING, THINNINGS = 0.02, 16  # the share of the weights that goes if a network is too large, and how often

Epoch = dict[str, Any]


class Trained(NamedTuple):
    net: Net
    history: list[Epoch]
    checkpoint: Path  # for the caller to remove, once the network is saved


def train(
    recipe: Recipe, pixels: np.ndarray, labels: np.ndarray, classes: int, budget: Budget | None = None
) -> Trained:
    """Train on uint8 [images, rows, columns, channels].

    A quantised recipe spends its last epoch in the hardware's exact arithmetic, with the batch norm folded.
    """
    torch.manual_seed(recipe.seed)
    images, targets = torch.from_numpy(pixels), torch.from_numpy(labels)
    held, taught = torch.randperm(len(images)).tensor_split([int(len(images) * recipe.validation)])
    if len(taught) < 2:
        raise SquashError("training needs at least 2 images beside the validation split")
    net = Net(recipe, torch.from_numpy(pixels.mean((0, 1, 2))).float(), classes)
    optimisers = _optimisers(net)
    history: list[Epoch] = []

    key = hashlib.sha256(f"{recipe} {classes} {budget}".encode())
    key.update(pixels.data)
    key.update(labels.data)
    checkpoint = cache_dir("train") / f"{key.hexdigest()[:20]}.pt"
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        for part, state in zip((net, *optimisers), saved["parts"], strict=True):
            part.load_state_dict(state)
        torch.set_rng_state(saved["random"])
        history = saved["history"]
        tqdm.write(f"going on after epoch {len(history)}, from {checkpoint}")

    free_epochs = recipe.epochs - recipe.quantised
    for epoch in range(len(history), recipe.epochs):
        began = time.process_time()
        order = taught[torch.randperm(len(taught))]
        if epoch < free_epochs:
            rates = 1 - epoch / free_epochs, 1 - (epoch + 1) / free_epochs
        else:
            for layer in net.layers:
                settle(layer)
            net.fold(_batches(images[order[:NORM_IMAGES]]))
            if budget:
                _fit(net, budget, images[order[:NORM_IMAGES]])
            rates = EXACT_RATE, 0.0
        loss = _epoch(net, optimisers, images, targets, order, rates)
        if budget and epoch == free_epochs:  # The biases and the classifier have moved.
            _fit(net, budget, images[order[:NORM_IMAGES]])
        top1 = accuracy(net, images[held], targets[held]) if len(held) else None
        history.append(
            {"epoch": epoch + 1, "loss": loss, "top1": top1, "seconds": time.process_time() - began}
        )
        score = "" if top1 is None else f", validation {top1:.2%}"
        tqdm.write(f"epoch {epoch + 1} of {recipe.epochs}: loss {loss:.4f}{score}")

        parts = [part.state_dict() for part in (net, *optimisers)]
        torch.save(
            {"parts": parts, "random": torch.get_rng_state(), "history": history}, file := io.BytesIO()
        )
        write_whole(checkpoint, file.getvalue())
    return Trained(net.eval(), history, checkpoint)


def _optimisers(net: Net) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers' weights, which takes far fewer epochs than SGD; AdamW for the rest."""
    norms = [parameter for layer in net.layers for parameter in (layer.bias, layer.log_gain)]
    weights = [layer.weight for layer in net.layers]
    optimisers: list[torch.optim.Optimizer] = [
        Muon(weights, net.recipe.rate),
        torch.optim.AdamW(
            [
                {"params": norms, "lr": net.recipe.norm_rate, "weight_decay": 0},
                {
                    "params": net.classifier.parameters(),
                    "lr": net.recipe.classifier_rate,
                    "weight_decay": 0.05,
                },
            ],
            fused=True,
        ),
    ]
    for group in _groups(optimisers):
        group["peak"] = group["lr"]
    return optimisers


def _groups(optimisers: list[torch.optim.Optimizer]) -> Iterator[dict[str, Any]]:
    return (group for optimiser in optimisers for group in optimiser.param_groups)


def _epoch(
    net: Net,
    optimisers: list[torch.optim.Optimizer],
    images: Tensor,
    targets: Tensor,
    order: Tensor,
    rates: tuple[float, float],
) -> float:
    """One pass, with the step's length falling evenly between `rates`. Returns the mean loss."""
    recipe, losses = net.recipe, []
    batches = order.tensor_split(max(1, len(order) // recipe.batch))
    net.train()
    steps = np.linspace(*rates, len(batches), endpoint=False).tolist()
    for number, (batch, rate) in enumerate(
        zip(tqdm(batches, leave=False, disable=None, unit="batch"), steps, strict=True)
    ):
        for layer in net.layers:
            if layer.shape.kept and not layer.folded:
                prune(layer, number, 1 - rate, rate * recipe.rate)
        with torch.autocast("cpu", torch.bfloat16, enabled=recipe.bfloat16 and not net.layers[0].folded):
            scores = net(augment(images[batch], recipe.augmentation))
        loss = functional.cross_entropy(scores, targets[batch])
        net.zero_grad()
        loss.backward()
        for group in _groups(optimisers):
            group["lr"] = group["peak"] * rate
        for optimiser in optimisers:
            optimiser.step()
        with torch.no_grad():
            for layer in net.layers:
                if not layer.folded:
                    layer.weight.copy_(functional.normalize(layer.weight))
        losses.append(loss.item())
    return float(np.mean(losses))


def _batches(images: Tensor) -> Iterator[Tensor]:
    for batch in images.tensor_split(max(1, len(images) // SCORING_BATCH)):
        yield batch.permute(0, 3, 1, 2).float()


def _fit(net: Net, budget: Budget, images: Tensor) -> None:
    """Drop small weights from a folded network, where that saves logic, until the planner fits it."""
    for _ in range(THINNINGS):
        if budget.holds(plan := budget.plan(to_onnx(net))):
            return
        tqdm.write(f"dropping {THINNING:.0%} of the weights, since it needs {budget.describe(plan)}")
        for number, layer in enumerate(net.layers):
            if number not in layers_in_ram(plan):
                thin(layer, THINNING)
        net.fold(_batches(images))


@torch.no_grad()
def class_scores(net: Net, images: Tensor) -> Tensor:
    """The network's output for uint8 [images, rows, columns, channels]."""
    net.eval()
    return torch.cat([net(batch) for batch in _batches(images)])


def accuracy(net: Net, images: Tensor, targets: Tensor) -> float:
    return int((class_scores(net, images).argmax(1) == targets).sum()) / len(targets)
