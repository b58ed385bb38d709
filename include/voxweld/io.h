/* Files: calibration, meshes, arrays and pictures.
 *
 * Every file is written under a temporary name and then renamed, so a write that fails leaves an
 * earlier file of that name as it was. Numbers in text do not depend on the process's locale. */
#ifndef VOXWELD_IO_H
#define VOXWELD_IO_H

#include <voxweld/mesh.h>
#include <voxweld/tensor.h>
#include <voxweld/trajectory.h>

/* Makes a folder and those that lead to it, and checks that files can be created in it. */
VW_API vw_status vw_folder_prepare(const char *path);

VW_API vw_status vw_file_write(const char *path, const void *bytes, size_t size);

/* Reads fx, fy, cx, cy from a calibration file in one of the forms of docs/recordings.md. */
VW_API vw_status vw_intrinsics_read(const char *path, double intrinsics[4]);

/* Reads a text file that holds a 4x4 or 3x4 matrix, or the seven numbers tx ty tz qx qy qz qw. */
VW_API vw_status vw_pose_read(const char *path, vw_pose *pose);

/* Reads PLY, in ASCII or either byte order. Polygons become fans of triangles, and a point cloud
 * has none. What a mesh does not hold is skipped, with a warning in the log. */
VW_API vw_status vw_mesh_read(const char *path, vw_mesh **mesh);

/* Writes binary PLY, OBJ or binary glTF, as the name ends in .ply, .obj or .glb, with the normals
 * and colours that the mesh has. One without triangles is written as a point cloud. */
VW_API vw_status vw_mesh_write(const char *path, const vw_mesh *mesh);

/* Fails, saying why, unless vw_mesh_write() knows the name's ending. */
VW_API vw_status vw_mesh_check_name(const char *path);

/* Reads NPY, with the file's dtype and order, into host memory. Two other names are understood. A
 * .bin is a LiDAR sweep, float32 [points, columns], where zero `columns` tells KITTI's four from
 * nuScenes's five. A .label is SemanticKITTI's, of which it keeps the classes: uint32 [points]. */
VW_API vw_status vw_array_read(const char *path, int columns, vw_tensor **array);

/* Frees an array that vw_array_read() made. */
VW_API void vw_array_destroy(vw_tensor **array);

/* Draws the shaded mesh and the camera path into a PNG of at most 4096 pixels a side, from a
 * viewpoint above and behind the cameras. Back faces are left out, so a closed room is seen from
 * outside as a doll's house. The mesh needs normals. `cameras` may be null or empty. */
VW_API vw_status vw_preview_write(const char *path, const vw_mesh *mesh,
                                  const vw_trajectory *cameras, int width, int height);

#endif
