/* The formats behind vw_mesh_write(), for a mesh that has been checked. Their messages give a
 * cause, and mesh_file.c adds the path. */
#ifndef VW_IO_MESH_CODEC_H
#define VW_IO_MESH_CODEC_H

#include "core/output_file.h"

#include <voxweld/mesh.h>

typedef vw_status vw_mesh_encode_fn(const vw_mesh *mesh, vw_output *output);

vw_mesh_encode_fn vw_ply_encode, vw_obj_encode, vw_glb_encode;

#endif
