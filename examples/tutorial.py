"""Scan, segment, deform and view. With a file's name, it saves a picture and opens no window."""

import sys

import numpy as np
import torch
from matplotlib.image import imsave

import voxweld
from voxweld import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)

# Scan a room twice, the second time with a sensor that bends it. Folders of frames would do too.
sensors = [
    voxweld.Simulation(width=320, height=240, loop_frames=90, depth_bias=d) for d in (0, 0.03)
]
first, bent = (voxweld.fuse(x, use_poses=True, voxel_size=0.02, device=device) for x in sensors)

# Segment the first into floor, wall and furniture, from the room's plan at one vertex in a hundred.
x, y, z = torch.as_tensor(first.mesh.vertices, device=device).abs().T
truth = torch.where(z < 0.03, 0, torch.where((x > 2.2) | (y > 1.85), 1, 2))
voxels = first.volume.to_sparse(0.06, like=truth)
network = torch.nn.Sequential()
for inputs, dilation in ((8, 1), (16, 3), (16, 6)):
    network.append(nn.Convolution(inputs, 16, dilation=dilation))
    network.extend([nn.BatchNorm(16), nn.Pointwise(torch.nn.ReLU())])
network.insert(0, nn.BatchNorm(8)).append(nn.Convolution(16, 3, 1, bias=True)).to(device)
optimizer = torch.optim.Adam(network.parameters(), lr=0.02)
for _ in range(60):
    scores = network(voxels).at_points(voxels)  # a row for each vertex of the mesh
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(scores[::100], truth[::100]).backward()
    optimizer.step()
labels = scores.argmax(1)
print(f"labels that are right: {(labels == truth).float().mean():.3f}")

# Deform the labelled mesh onto the bent scan.
moved = voxweld.register_mesh(first.mesh, bent.volume).move_mesh(first.mesh)
for name, mesh in (("before", first.mesh), ("after", moved)):
    distances = bent.volume.query(mesh.vertices).distance
    print(f"mm from the bent scan, {name}: {1000 * np.nanmean(np.abs(distances)):.1f}")

# View it. `moved.painted(labels).write("room.ply")` would keep it.
picture = voxweld.view(moved, labels=labels, up="z", window=len(sys.argv) < 2)
if len(sys.argv) > 1:
    imsave(sys.argv[1], picture)
