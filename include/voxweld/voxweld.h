/* All of Voxweld. core.h gives the conventions that every header follows. */
#ifndef VOXWELD_VOXWELD_H
#define VOXWELD_VOXWELD_H

#include <voxweld/bridge.h>
#include <voxweld/bundle.h>
#include <voxweld/context.h>
#include <voxweld/coords.h>
#include <voxweld/core.h>
#include <voxweld/deformation.h>
#include <voxweld/device.h>
#include <voxweld/diagnose.h>
#include <voxweld/fit.h>
#include <voxweld/fusion.h>
#include <voxweld/geometry.h>
#include <voxweld/io.h>
#include <voxweld/kernel.h>
#include <voxweld/map.h>
#include <voxweld/memory.h>
#include <voxweld/mesh.h>
#include <voxweld/points.h>
#include <voxweld/raster.h>
#include <voxweld/series.h>
#include <voxweld/sharing.h>
#include <voxweld/simulate.h>
#include <voxweld/source.h>
#include <voxweld/sparse.h>
#include <voxweld/stream.h>
#include <voxweld/tensor.h>
#include <voxweld/texture.h>
#include <voxweld/trajectory.h>
#include <voxweld/viewer.h>
#include <voxweld/volume.h>
#include <voxweld/warp.h>
#include <voxweld/warp_space.h>

#endif
