"""What a fresh installation must do, with nothing but its own requirements."""

import importlib.util

import gcn_cuda

assert importlib.util.find_spec("torch") is None
model = gcn_cuda.GCN("paper").fit(gcn_cuda.load_dataset("planetoid/cora"))
accuracy = model.scores_["test"]["accuracy"]
print(f"Cora's test accuracy is {accuracy:.3f} with {gcn_cuda.__file__}")
assert accuracy > 0.79
