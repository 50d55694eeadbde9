"""Datasets: their sources, their steps and their panel structure."""
