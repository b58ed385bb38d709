"""MinkowskiEngine 0.5.4's own results, through the drop-in."""

import numpy as np
import pytest

from support import Case, assert_close, case_names, host

torch = pytest.importorskip("torch")

from voxweld.compat import MinkowskiEngine as ME  # noqa: E402


class Run:
    """Builds what a case describes, and keeps each leaf under the name of its gradient's file."""

    def __init__(self, case, device, dtype):
        self.case, self.device, self.dtype = case, device, dtype
        self.leaves = {}

    def load(self, name):
        return torch.from_numpy(self.case[name]).to(self.device)

    def tensor(self, prefix="in", kind=ME.SparseTensor, **options):
        features = self.load(f"{prefix}_feats").to(self.dtype).requires_grad_()
        self.leaves[f"grad_{prefix}_feats"] = features
        stride = self.case.about.get("in_tensor_stride", 1)
        return kind(features, self.load(f"{prefix}_coords"), stride, **options)

    def trained(self, module, values="", gradients="grad_"):
        module.load_state_dict({name: self.load(values + name) for name in module.state_dict()})
        module.to(self.device, self.dtype)
        self.leaves |= {gradients + name: value for name, value in module.named_parameters()}
        return module

    def network(self):
        steps = self.case.about["layers"]
        layers = {
            s["name"]: getattr(ME, s["op"])(**s["args"]) for s in steps if "Minkowski" in s["op"]
        }
        module = self.trained(torch.nn.ModuleDict(layers), "state/", "grad/")
        module.train(self.case.about["mode"] == "train")
        results = {"input": self.tensor()}
        for step in steps:
            function = (
                layers.get(step["name"]) or {"add": lambda a, b: a + b, "cat": ME.cat}[step["op"]]
            )
            results[step["name"]] = function(*(results[name] for name in step["inputs"]))
        return results[steps[-1]["name"]]

    def quantised(self, op, quantization_mode):
        mode = getattr(ME.SparseTensorQuantizationMode, quantization_mode)
        if op == "TensorField.sparse":
            return self.tensor(kind=ME.TensorField, quantization_mode=mode).sparse()
        x = self.tensor(quantization_mode=mode)
        np.testing.assert_array_equal(host(x.unique_index), self.case["unique_index"])
        np.testing.assert_array_equal(host(x.inverse_mapping), self.case["inverse_mapping"])
        return x

    def output(self):
        about, case = self.case.about, self.case
        op, arguments = about["op"], dict(about.get("args", {}))
        if op == "network":
            return self.network()
        if "quantization_mode" in arguments:
            return self.quantised(op, **arguments)
        manager = ME.CoordinateManager(D=len(about["in_tensor_stride"]))
        if "target_coords" in case:
            manager.insert_and_map(self.load("target_coords"), about["out_tensor_stride"])
        inputs = [self.tensor(coordinate_manager=manager)]
        if "in2_coords" in case:
            inputs.append(self.tensor("in2", coordinate_manager=manager))
        inputs += [self.load(name) for name in ("mask", "query_coords") if name in case]
        if op == "SparseTensor.__add__":
            return inputs[0] + inputs[1]
        if "region_type" in about:
            region = getattr(ME.RegionType, about["region_type"])
            size = arguments["kernel_size"]
            arguments["kernel_generator"] = ME.KernelGenerator(
                size, region_type=region, dimension=3
            )
        return self.trained(getattr(ME, op)(**arguments))(*inputs)


def rows_matching(ours, expected):
    rows = {tuple(site): row for row, site in enumerate(host(ours).tolist())}
    assert len(rows) == len(expected)
    return [rows[tuple(site)] for site in expected.tolist()]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("name", case_names("sparse"))
def test_case(name, dtype, device, data):
    case = Case(data / "sparse/cases" / name)
    if case.about["op"] == "utils.sparse_quantize":
        results = ME.utils.sparse_quantize(case["points"], **case.about["args"], device=device)
        for result, file in zip(
            results, ("out_coords", "unique_index", "inverse_mapping"), strict=True
        ):
            np.testing.assert_array_equal(host(result), case[file])
        return

    run = Run(case, device, dtype)
    features = output = run.output()
    if not torch.is_tensor(output):
        rows = rows_matching(output.C, case["out_coords"])
        assert output.tensor_stride == case.about["out_tensor_stride"]
        assert case.about["row_order"] != "as stored" or rows == sorted(rows)
        features = output.F[rows]
    is_rounded = "1e-7" in case.about.get("note", "")
    tolerance = 2e-5 if dtype == torch.float32 else 1e-6 if is_rounded else 1e-10
    assert_close(features, case["out_feats"], tolerance)
    features.backward(run.load("grad_out").to(dtype))
    for file, leaf in run.leaves.items():
        assert_close(leaf.grad, case[file], tolerance)


def test_no_case_is_missed(data):
    assert len(case_names("sparse")) == 54
