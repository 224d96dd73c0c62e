"""PyTorch and JAX are no dependencies: these run only where they are installed."""

from importlib.util import find_spec
from pathlib import Path

import pytest

import verify_margin as vm

TORCH = """
import torch
def loss(W, X, y, reg):
    return torch.nn.functional.multi_margin_loss(X @ W, y, p=2) + reg * W.square().sum()
def binary_loss(w, b, X, y, C):
    return C * torch.clamp(1 - y * (X @ w + b), min=0).sum() + w @ w / 2
def detached_loss(w, X, y, reg):
    return torch.relu(1 - y * (X @ w)).mean() + reg * w @ w.detach()
module_loss = torch.nn.MultiMarginLoss()
"""
JAX = """
import jax
import jax.numpy as jnp
@jax.jit
def loss(params, X, y, reg):
    w, b = params
    return jnp.maximum(0, 1 - y * (X @ w + b)).mean() + reg * jnp.sum(w**2)
@jax.jit
def norm_loss(w, X, y, reg):
    return jnp.maximum(0, 1 - y * (X @ w)).mean() + reg * jnp.linalg.norm(w) ** 2
"""


@pytest.mark.parametrize(
    ("library", "name", "causes"),
    [
        ("torch", "loss", []),
        ("torch", "binary_loss", []),
        ("torch", "module_loss", []),
        ("torch", "detached_loss", ["wrong-gradient"]),
        ("jax", "loss", []),
        ("jax", "norm_loss", ["not-finite"]),
    ],
)
def test_a_loss_is_checked_through_its_own_gradient(tmp_path, monkeypatch, library, name, causes):
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(TORCH if library == "torch" else JAX)
    report = vm.check_solver(f"mine.py:{name}", examples=28)
    assert (report.status, report.causes) == ("fail" if causes else "pass", causes), str(report)
    assert not report.warnings
    assert all(one.cases for one in report.properties)
