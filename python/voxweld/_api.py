"""The C API, as include/voxweld declares it. Written by python/generate_api.py."""

import ctypes as c

from ._library import Described, Options, Status, Struct, declare

VW_DISTORTION_TERMS = 8
VW_MAX_DIMENSION = 8
VW_MAX_IMAGE_SIDE = 16384
VW_MAX_RANK = 10
VW_MAX_SIMULATED_FRAMES = 1000000
VW_MAX_SIMULATED_NOISE = 10
VW_PYRAMID_LEVELS = 3
VW_WARP_MAX_DENSE = 6144
VW_WARP_MAX_DIMENSION = 8
VW_OK = 0
VW_ERROR_ARGUMENT = 1
VW_ERROR_MEMORY = 2
VW_ERROR_FILE = 3
VW_ERROR_FORMAT = 4
VW_ERROR_UNAVAILABLE = 5
VW_ERROR_DEVICE = 6
VW_ERROR_CANCELLED = 7
VW_ERROR_COMPILE = 8
vw_last_error = declare("vw_last_error", c.c_char_p)
vw_version = declare("vw_version", c.c_char_p)
VW_LOG_DEBUG = 0
VW_LOG_NOTICE = 1
VW_LOG_WARNING = 2
vw_set_log = declare("vw_set_log", None, c.c_void_p, c.c_void_p)

class vw_mesh(Struct):
    __slots__ = ()
    _fields_ = (
        ("vertex_count", c.c_size_t),
        ("triangle_count", c.c_size_t),
        ("positions", c.POINTER(c.c_float)),
        ("normals", c.POINTER(c.c_float)),
        ("colors", c.POINTER(c.c_uint8)),
        ("triangles", c.POINTER(c.c_uint32)),
    )

vw_mesh_without_small_pieces = declare(
    "vw_mesh_without_small_pieces", Status, c.POINTER(vw_mesh), c.c_size_t,
    c.POINTER(c.POINTER(vw_mesh))
)
vw_mesh_destroy = declare("vw_mesh_destroy", None, c.POINTER(c.POINTER(vw_mesh)))

class vw_points(Struct):
    __slots__ = ()
    _fields_ = (
        ("count", c.c_int64),
        ("dimension", c.c_int),
        ("coordinates", c.POINTER(c.c_double)),
        ("source", c.c_void_p),
    )

vw_points_read = declare(
    "vw_points_read", Status, c.c_char_p, c.c_int, c.POINTER(c.POINTER(vw_points))
)
vw_points_write = declare("vw_points_write", Status, c.c_char_p, c.POINTER(vw_points))
vw_points_destroy = declare("vw_points_destroy", None, c.POINTER(c.POINTER(vw_points)))
VW_DEVICE_CPU = 0
VW_DEVICE_CUDA = 1

class vw_device(Struct):
    __slots__ = ()
    _fields_ = (
        ("type", c.c_int),
        ("index", c.c_int),
    )

vw_built_with_cuda = declare("vw_built_with_cuda", c.c_bool)
vw_cpu_threads = declare("vw_cpu_threads", c.c_int)
vw_gpu_count = declare("vw_gpu_count", c.c_int)
vw_has_gpu = declare("vw_has_gpu", c.c_bool)
vw_gpu_count_fork_safe = declare("vw_gpu_count_fork_safe", c.c_int)
vw_has_gpu_fork_safe = declare("vw_has_gpu_fork_safe", c.c_bool)
vw_is_device_name = declare("vw_is_device_name", c.c_bool, c.c_char_p)

class vw_device_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("device", vw_device),
        ("name", c.c_char_p),
        ("model", c.c_char_p),
        ("description", c.c_char_p),
        ("total_memory", c.c_int64),
        ("free_memory", c.c_int64),
        ("load", c.c_int),
        ("threads", c.c_int),
        ("instruction_sets", c.c_char_p),
        ("uuid", c.c_char_p),
        ("pci_address", c.c_char_p),
        ("architecture", c.c_int),
        ("multiprocessors", c.c_int),
    )

VW_LIST_CPU = 1
VW_LIST_GPUS = 2
VW_LIST_ALL = 3
vw_device_list_create = declare(
    "vw_device_list_create", Status, c.c_int, c.c_int, c.POINTER(c.c_void_p)
)
vw_device_list_destroy = declare("vw_device_list_destroy", None, c.POINTER(c.c_void_p))
vw_device_list_count = declare("vw_device_list_count", c.c_int, c.c_void_p)
vw_device_list_get = declare("vw_device_list_get", c.POINTER(vw_device_info), c.c_void_p, c.c_int)
vw_device_list_next = declare("vw_device_list_next", c.POINTER(vw_device_info), c.c_void_p)
vw_device_list_reason = declare("vw_device_list_reason", c.c_char_p, c.c_void_p)
VW_WAIT_DEFAULT = 0
VW_WAIT_SPIN = 1
VW_WAIT_YIELD = 2
VW_WAIT_BLOCK = 3

class vw_context_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("threads", c.c_int),
        ("wait", c.c_int),
        ("device", c.c_char_p),
        ("memory", c.c_void_p),
    )

vw_context_options_init = declare(
    "vw_context_options_init", None, c.POINTER(vw_context_options), c.c_size_t
)
vw_context_open = declare(
    "vw_context_open", Status, c.POINTER(vw_context_options), c.POINTER(c.c_void_p)
)
vw_context_close = declare("vw_context_close", None, c.POINTER(c.c_void_p))
vw_context_device = declare("vw_context_device", vw_device, c.c_void_p)
vw_context_name = declare("vw_context_name", c.c_char_p, c.c_void_p)
vw_context_description = declare("vw_context_description", c.c_char_p, c.c_void_p)
vw_context_get_info = declare("vw_context_get_info", c.POINTER(vw_device_info), c.c_void_p)
vw_context_wait = declare("vw_context_wait", Status, c.c_void_p)
VW_UINT8 = 1
VW_UINT16 = 2
VW_FLOAT32 = 3
VW_FLOAT64 = 4
VW_FLOAT16 = 5
VW_BFLOAT16 = 6
VW_INT32 = 7
VW_INT64 = 8
VW_INT8 = 9
VW_INT16 = 10
VW_UINT32 = 11
vw_dtype_size = declare("vw_dtype_size", c.c_size_t, c.c_int)
vw_dtype_name = declare("vw_dtype_name", c.c_char_p, c.c_int)

class vw_tensor(Struct):
    __slots__ = ()
    _fields_ = (
        ("data", c.c_void_p),
        ("device", vw_device),
        ("dtype", c.c_int),
        ("rank", c.c_int),
        ("shape", c.c_int64 * 10),
        ("strides", c.c_int64 * 10),
    )

vw_tensor_image = declare(
    "vw_tensor_image", vw_tensor, c.c_void_p, c.c_int, c.c_int, c.c_int, c.c_int
)
vw_tensor_packed = declare(
    "vw_tensor_packed", vw_tensor, vw_device, c.c_void_p, c.c_int, c.c_int, c.POINTER(c.c_int64)
)
vw_tensor_create = declare(
    "vw_tensor_create", Status, c.c_void_p, c.c_int, c.c_int, c.POINTER(c.c_int64), c.c_void_p,
    c.POINTER(vw_tensor)
)
vw_tensor_read = declare("vw_tensor_read", Status, c.c_void_p, Described, c.c_void_p, c.c_size_t)

class vw_placement(Struct):
    __slots__ = ()
    _fields_ = (
        ("space", c.c_int),
        ("to_world", c.c_double * 4 * 3),
    )

class vw_raster(Struct):
    __slots__ = ()
    _fields_ = (
        ("samples", vw_tensor),
        ("placement", vw_placement),
    )

vw_raster_read = declare("vw_raster_read", Status, c.c_char_p, c.POINTER(c.POINTER(vw_raster)))
vw_raster_write = declare("vw_raster_write", Status, c.c_char_p, c.POINTER(vw_raster))
vw_raster_destroy = declare("vw_raster_destroy", None, c.POINTER(c.POINTER(vw_raster)))
VW_SIMPLICES = 0
VW_BOXES = 1
VW_BASIS_VERTICES = 0
VW_BASIS_ORTHONORMAL = 1
VW_BASIS_DIFW_SPARSE = 2
VW_BASIS_DIFW_RREF = 3
VW_BASIS_GIVEN = 4

class vw_warp_space_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("dimension", c.c_int),
        ("boxes", c.c_int * 8),
        ("tessellation", c.c_int),
        ("lower", c.c_double * 8),
        ("upper", c.c_double * 8),
        ("zero_boundary", c.c_bool),
        ("volume_preserving", c.c_bool),
        ("valid_outside", c.c_bool),
        ("equal_ends", c.c_bool),
        ("scalar", c.c_bool),
        ("basis", c.c_int),
        ("fixed", c.POINTER(c.c_bool)),
        ("basis_matrix", c.POINTER(c.c_double)),
        ("basis_columns", c.c_int64),
    )

vw_warp_space_options_init = declare(
    "vw_warp_space_options_init", None, c.POINTER(vw_warp_space_options), c.c_size_t
)
vw_warp_space_create = declare(
    "vw_warp_space_create", Status, c.c_void_p, c.POINTER(vw_warp_space_options),
    c.POINTER(c.c_void_p)
)
vw_warp_space_destroy = declare("vw_warp_space_destroy", None, c.POINTER(c.c_void_p))

class vw_warp_space_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("context", c.c_void_p),
        ("dimension", c.c_int),
        ("cells", c.c_int64),
        ("vertices", c.c_int64),
        ("parameters", c.c_int64),
        ("matrix_values", c.c_int64),
        ("vertex_positions", c.POINTER(c.c_double)),
        ("cell_vertices", c.POINTER(c.c_int32)),
        ("options", c.POINTER(vw_warp_space_options)),
    )

vw_warp_space_get_info = declare(
    "vw_warp_space_get_info", c.POINTER(vw_warp_space_info), c.c_void_p
)
VW_FIELD_THETA = 0
VW_FIELD_VERTICES = 1
VW_FIELD_MATRICES = 2
vw_warp_space_convert = declare(
    "vw_warp_space_convert", Status, c.c_void_p, c.c_int64, c.c_int, c.POINTER(c.c_double), c.c_int,
    c.POINTER(c.c_double)
)
vw_warp_space_refine = declare(
    "vw_warp_space_refine", Status, c.c_void_p, c.c_void_p, c.c_int64, c.POINTER(c.c_double),
    c.POINTER(c.c_double)
)
VW_PRIOR_VERTICES = 0
VW_PRIOR_LIBCPAB = 1
VW_PRIOR_DIFW = 2
VW_PRIOR_EXPONENTIAL = 3

class vw_prior_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("kind", c.c_int),
        ("length_scale", c.c_double),
        ("deviation", c.c_double),
        ("offset_deviation", c.c_double),
    )

vw_prior_options_init = declare(
    "vw_prior_options_init", None, c.POINTER(vw_prior_options), c.c_size_t
)
vw_warp_space_prior = declare(
    "vw_warp_space_prior", Status, c.c_void_p, c.POINTER(vw_prior_options), c.POINTER(c.c_double)
)
vw_warp_space_sample = declare(
    "vw_warp_space_sample", Status, c.c_void_p, c.POINTER(c.c_double), c.POINTER(c.c_double),
    c.c_uint64, c.c_int64, c.POINTER(c.c_double)
)

class vw_grid(Struct):
    __slots__ = ()
    _fields_ = (
        ("shape", c.c_int64 * 3),
        ("placement", vw_placement),
    )

vw_raster_grid = declare("vw_raster_grid", vw_grid, c.POINTER(vw_raster))

class vw_deformation_frames(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("affine", c.POINTER(c.c_double)),
        ("fixed", vw_grid),
        ("moving", vw_grid),
    )

vw_deformation_frames_init = declare(
    "vw_deformation_frames_init", None, c.POINTER(vw_deformation_frames), c.c_size_t
)
vw_deformation_create = declare(
    "vw_deformation_create", Status, c.c_void_p, c.POINTER(c.c_double),
    c.POINTER(vw_deformation_frames), c.POINTER(c.c_void_p)
)
vw_deformation_destroy = declare("vw_deformation_destroy", None, c.POINTER(c.c_void_p))

class vw_deformation_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("dimension", c.c_int),
        ("space", c.c_void_p),
        ("theta", c.POINTER(c.c_double)),
        ("velocities", c.POINTER(c.c_double)),
        ("frames", c.POINTER(vw_deformation_frames)),
        ("correlation", c.c_double),
    )

vw_deformation_get_info = declare(
    "vw_deformation_get_info", c.POINTER(vw_deformation_info), c.c_void_p
)
vw_deformation_write = declare("vw_deformation_write", Status, c.c_char_p, c.c_void_p)
vw_deformation_read = declare(
    "vw_deformation_read", Status, c.c_void_p, c.c_char_p, c.POINTER(c.c_void_p)
)

class vw_deform_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("inverse", c.c_bool),
        ("world", c.c_bool),
        ("nearest", c.c_bool),
        ("extend", c.c_bool),
        ("progress", c.c_void_p),
        ("user", c.c_void_p),
    )

vw_deform_options_init = declare(
    "vw_deform_options_init", None, c.POINTER(vw_deform_options), c.c_size_t
)
vw_deform_points = declare(
    "vw_deform_points", Status, c.c_void_p, c.POINTER(vw_deform_options), c.POINTER(vw_points)
)
vw_deform_mesh = declare(
    "vw_deform_mesh", Status, c.c_void_p, c.POINTER(vw_deform_options), c.POINTER(vw_mesh)
)
vw_deform_raster = declare(
    "vw_deform_raster", Status, c.c_void_p, c.POINTER(vw_deform_options), c.POINTER(vw_raster),
    c.POINTER(c.POINTER(vw_raster))
)

class vw_random_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("grid", vw_grid),
        ("points", c.POINTER(vw_points)),
        ("strength", c.c_double),
        ("length_scale", c.c_double),
        ("boxes", c.c_int),
        ("zero_boundary", c.c_bool),
        ("volume_preserving", c.c_bool),
        ("seed", c.c_uint64),
    )

vw_random_options_init = declare(
    "vw_random_options_init", None, c.POINTER(vw_random_options), c.c_size_t
)
vw_deformation_random = declare(
    "vw_deformation_random", Status, c.c_void_p, c.POINTER(vw_random_options), c.c_int,
    c.POINTER(c.c_void_p)
)

class vw_overlay(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("fixed", c.POINTER(vw_raster)),
        ("moving", c.POINTER(vw_raster)),
        ("fixed_points", c.POINTER(vw_points)),
        ("moving_points", c.POINTER(vw_points)),
    )

vw_overlay_init = declare("vw_overlay_init", None, c.POINTER(vw_overlay), c.c_size_t)
vw_overlay_write = declare(
    "vw_overlay_write", Status, c.c_char_p, c.c_void_p, c.POINTER(vw_overlay)
)

class vw_series(Struct):
    __slots__ = ()
    _fields_ = (
        ("length", c.c_int64),
        ("values", c.POINTER(c.c_double)),
        ("label", c.c_char_p),
    )

class vw_series_set(Struct):
    __slots__ = ()
    _fields_ = (
        ("count", c.c_int64),
        ("channels", c.c_int),
        ("series", c.POINTER(vw_series)),
    )

VW_LABELS_AUTO = 0
VW_LABELS_FIRST = 1
VW_LABELS_LAST = 2
VW_LABELS_NONE = 3

class vw_series_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("label_column", c.c_int),
        ("in_columns", c.c_bool),
        ("label_path", c.c_char_p),
        ("like", c.POINTER(vw_series_set)),
    )

vw_series_options_init = declare(
    "vw_series_options_init", None, c.POINTER(vw_series_options), c.c_size_t
)
vw_series_read = declare(
    "vw_series_read", Status, c.c_char_p, c.POINTER(vw_series_options),
    c.POINTER(c.POINTER(vw_series_set))
)
vw_series_write = declare("vw_series_write", Status, c.c_char_p, c.POINTER(vw_series_set))
vw_series_plot = declare(
    "vw_series_plot", Status, c.c_char_p, c.POINTER(vw_series_set), c.POINTER(vw_series_set),
    c.POINTER(vw_series_set)
)
vw_series_destroy = declare("vw_series_destroy", None, c.POINTER(c.POINTER(vw_series_set)))
VW_FIT_GRADIENT = 0
VW_FIT_METROPOLIS = 1
VW_MEASURE_AUTO = 0
VW_MEASURE_GRADIENTS = 1
VW_MEASURE_MUTUAL = 2
VW_MEASURE_SQUARED = 3

class vw_fit_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("method", c.c_int),
        ("boxes", c.c_int),
        ("iterations", c.c_int),
        ("stiffness", c.c_double),
        ("zero_boundary", c.c_bool),
        ("volume_preserving", c.c_bool),
        ("seed", c.c_uint64),
        ("affine", c.c_bool),
        ("flow", c.c_bool),
        ("measure", c.c_int),
        ("noise", c.c_double),
        ("grids", c.POINTER(vw_grid)),
        ("lower", c.POINTER(c.c_double)),
        ("upper", c.POINTER(c.c_double)),
        ("standardize", c.c_bool),
        ("progress", c.c_void_p),
        ("user", c.c_void_p),
    )

vw_fit_options_init = declare("vw_fit_options_init", None, c.POINTER(vw_fit_options), c.c_size_t)
vw_register_rasters = declare(
    "vw_register_rasters", Status, c.c_void_p, c.POINTER(vw_raster), c.POINTER(vw_raster),
    c.POINTER(vw_fit_options), c.POINTER(c.c_void_p)
)
vw_register_points = declare(
    "vw_register_points", Status, c.c_void_p, c.POINTER(vw_points), c.POINTER(vw_points),
    c.POINTER(vw_fit_options), c.POINTER(c.c_void_p)
)

class vw_alignment(Struct):
    __slots__ = ()
    _fields_ = (
        ("averages", c.POINTER(vw_series_set)),
        ("unaligned", c.POINTER(vw_series_set)),
        ("aligned", c.POINTER(vw_series_set)),
        ("paths", c.POINTER(vw_series_set)),
        ("distance_before", c.c_double),
        ("distance_after", c.c_double),
        ("is_standardized", c.c_bool),
    )

vw_align_jointly = declare(
    "vw_align_jointly", Status, c.c_void_p, c.POINTER(vw_series_set), c.POINTER(vw_fit_options),
    c.POINTER(c.POINTER(vw_alignment))
)
vw_align_to_nearest = declare(
    "vw_align_to_nearest", Status, c.c_void_p, c.POINTER(vw_series_set), c.POINTER(vw_alignment),
    c.POINTER(vw_fit_options), c.POINTER(c.POINTER(vw_alignment))
)
vw_alignment_destroy = declare("vw_alignment_destroy", None, c.POINTER(c.POINTER(vw_alignment)))
vw_coord_manager_create = declare(
    "vw_coord_manager_create", Status, c.c_void_p, c.c_int, c.POINTER(c.c_void_p)
)
vw_coord_manager_destroy = declare("vw_coord_manager_destroy", None, c.POINTER(c.c_void_p))
vw_coord_manager_clear = declare("vw_coord_manager_clear", None, c.c_void_p)

class vw_coord_manager_stats(Struct):
    __slots__ = ()
    _fields_ = (
        ("sets", c.c_int),
        ("maps", c.c_int),
        ("map_reuses", c.c_int64),
        ("waits", c.c_int64),
        ("bytes", c.c_size_t),
    )

vw_coord_manager_get_stats = declare(
    "vw_coord_manager_get_stats", c.POINTER(vw_coord_manager_stats), c.c_void_p
)
vw_coord_manager_report = declare(
    "vw_coord_manager_report", Status, c.c_void_p, c.POINTER(c.c_char_p)
)
vw_coord_manager_get = declare("vw_coord_manager_get", c.c_void_p, c.c_void_p, c.c_int)
vw_coords_find = declare("vw_coords_find", c.c_void_p, c.c_void_p, c.POINTER(c.c_int), c.c_char_p)

class vw_coords_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("manager", c.c_void_p),
        ("dimension", c.c_int),
        ("rows", c.c_int64),
        ("tensor_stride", c.c_int * 8),
        ("id", c.c_char_p),
        ("coordinates", vw_tensor),
    )

vw_coords_get_info = declare("vw_coords_get_info", c.POINTER(vw_coords_info), c.c_void_p)

class vw_insert_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("voxel_size", c.c_double * 8),
        ("tensor_stride", c.c_int * 8),
        ("round_to_stride", c.c_bool),
        ("id", c.c_char_p),
    )

vw_insert_options_init = declare(
    "vw_insert_options_init", None, c.POINTER(vw_insert_options), c.c_size_t
)
vw_coords_insert = declare(
    "vw_coords_insert", Status, c.c_void_p, Described, c.POINTER(vw_insert_options),
    c.POINTER(c.c_void_p), c.POINTER(c.c_void_p)
)
vw_coords_insert_corners = declare(
    "vw_coords_insert_corners", Status, c.c_void_p, Described, c.POINTER(vw_insert_options),
    c.POINTER(c.c_void_p), c.POINTER(c.c_void_p)
)
vw_coords_insert_dense = declare(
    "vw_coords_insert_dense", Status, c.c_void_p, Described, c.c_bool, c.POINTER(vw_insert_options),
    c.POINTER(c.c_void_p)
)
vw_coords_stride = declare(
    "vw_coords_stride", Status, c.c_void_p, c.POINTER(c.c_int), c.c_char_p, c.POINTER(c.c_void_p)
)
vw_coords_union = declare(
    "vw_coords_union", Status, c.POINTER(c.c_void_p), c.c_int, c.POINTER(c.c_void_p)
)
vw_coords_prune = declare(
    "vw_coords_prune", Status, c.c_void_p, Described, c.POINTER(c.c_void_p), c.POINTER(c.c_void_p)
)
vw_coords_origin = declare("vw_coords_origin", Status, c.c_void_p, c.POINTER(c.c_void_p))
vw_coords_lookup = declare("vw_coords_lookup", Status, c.c_void_p, Described, Described)

class vw_batches(Struct):
    __slots__ = ()
    _fields_ = (
        ("count", c.c_int),
        ("indices", c.POINTER(c.c_int32)),
        ("sizes", c.POINTER(c.c_int32)),
    )

vw_coords_get_batches = declare(
    "vw_coords_get_batches", Status, c.c_void_p, c.POINTER(c.POINTER(vw_batches))
)
vw_coords_get_bounds = declare(
    "vw_coords_get_bounds", Status, c.c_void_p, c.POINTER(c.c_int32), c.POINTER(c.c_int32)
)
VW_REGION_CUBE = 0
VW_REGION_CROSS = 1
VW_REGION_CUSTOM = 2

class vw_window_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("kernel_size", c.c_int * 8),
        ("stride", c.c_int * 8),
        ("dilation", c.c_int * 8),
        ("region", c.c_int),
        ("transposed", c.c_bool),
        ("expand", c.c_bool),
        ("pooling", c.c_bool),
        ("offset_count", c.c_int64),
        ("offsets", c.POINTER(c.c_int32)),
        ("output", c.c_void_p),
    )

vw_window_options_init = declare(
    "vw_window_options_init", None, c.POINTER(vw_window_options), c.c_size_t
)
vw_map_window = declare(
    "vw_map_window", Status, c.c_void_p, c.POINTER(vw_window_options), c.POINTER(c.c_void_p)
)
vw_map_same = declare("vw_map_same", Status, c.c_void_p, c.c_void_p, c.POINTER(c.c_void_p))
vw_map_cells = declare("vw_map_cells", Status, c.c_void_p, c.c_void_p, c.POINTER(c.c_void_p))
vw_map_global = declare("vw_map_global", Status, c.c_void_p, c.c_void_p, c.POINTER(c.c_void_p))
vw_map_points = declare("vw_map_points", Status, Described, c.c_void_p, c.POINTER(c.c_void_p))
vw_map_interpolation = declare(
    "vw_map_interpolation", Status, c.c_void_p, Described, c.POINTER(c.c_void_p)
)
vw_map_transpose = declare("vw_map_transpose", c.c_void_p, c.c_void_p)
vw_map_retain = declare("vw_map_retain", None, c.c_void_p)
vw_map_release = declare("vw_map_release", None, c.POINTER(c.c_void_p))

class vw_map_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("input", c.c_void_p),
        ("output", c.c_void_p),
        ("input_rows", c.c_int64),
        ("output_rows", c.c_int64),
        ("offsets", c.c_int),
    )

vw_map_get_info = declare("vw_map_get_info", c.POINTER(vw_map_info), c.c_void_p)
vw_map_get_table = declare("vw_map_get_table", Status, c.c_void_p, c.POINTER(vw_tensor))
vw_map_get_groups = declare(
    "vw_map_get_groups", Status, c.c_void_p, c.POINTER(vw_tensor), c.POINTER(vw_tensor)
)
vw_map_get_weights = declare("vw_map_get_weights", Status, c.c_void_p, c.POINTER(vw_tensor))
vw_map_first_rows = declare("vw_map_first_rows", Status, c.c_void_p, Described)

class vw_pose(Struct):
    __slots__ = ()
    _fields_ = (
        ("rotation", c.c_double * 3 * 3),
        ("translation", c.c_double * 3),
    )

class vw_camera(Struct):
    __slots__ = ()
    _fields_ = (
        ("width", c.c_int),
        ("height", c.c_int),
        ("fx", c.c_double),
        ("fy", c.c_double),
        ("cx", c.c_double),
        ("cy", c.c_double),
    )

vw_pose_identity = declare("vw_pose_identity", vw_pose)
vw_pose_compose = declare("vw_pose_compose", vw_pose, c.POINTER(vw_pose), c.POINTER(vw_pose))
vw_pose_inverse = declare("vw_pose_inverse", vw_pose, c.POINTER(vw_pose))
vw_pose_apply = declare(
    "vw_pose_apply", None, c.POINTER(vw_pose), c.POINTER(c.c_double), c.POINTER(c.c_double)
)
vw_pose_from_tum = declare("vw_pose_from_tum", Status, c.POINTER(c.c_double), c.POINTER(vw_pose))
vw_pose_to_tum = declare("vw_pose_to_tum", None, c.POINTER(vw_pose), c.POINTER(c.c_double))
vw_pose_from_matrix = declare(
    "vw_pose_from_matrix", Status, c.POINTER(c.c_double), c.POINTER(vw_pose)
)
vw_camera_resize = declare("vw_camera_resize", vw_camera, c.POINTER(vw_camera), c.c_int, c.c_int)
vw_volume_write = declare("vw_volume_write", Status, c.c_char_p, c.c_void_p)
vw_volume_read = declare("vw_volume_read", Status, c.c_void_p, c.c_char_p, c.POINTER(c.c_void_p))
vw_volume_merge = declare(
    "vw_volume_merge", Status, c.c_void_p, c.POINTER(c.c_void_p), c.c_int, c.POINTER(c.c_void_p)
)
vw_volume_destroy = declare("vw_volume_destroy", None, c.POINTER(c.c_void_p))

class vw_volume_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("voxel_size", c.c_double),
        ("truncation", c.c_double),
        ("blocks", c.c_int64),
        ("bytes", c.c_size_t),
    )

vw_volume_get_info = declare("vw_volume_get_info", c.POINTER(vw_volume_info), c.c_void_p)

class vw_raycast(Struct):
    __slots__ = ()
    _fields_ = (
        ("depth", vw_tensor),
        ("vertices", vw_tensor),
        ("normals", vw_tensor),
        ("color", vw_tensor),
    )

vw_volume_raycast = declare(
    "vw_volume_raycast", Status, c.c_void_p, c.POINTER(vw_camera), c.POINTER(vw_pose), c.c_double,
    c.POINTER(c.POINTER(vw_raycast))
)
vw_volume_raycast_into = declare(
    "vw_volume_raycast_into", Status, c.c_void_p, c.POINTER(vw_camera), c.POINTER(vw_pose),
    c.c_double, c.POINTER(vw_raycast)
)
vw_volume_query = declare(
    "vw_volume_query", Status, c.c_void_p, Described, Described, Described, Described, Described
)
vw_volume_mesh = declare(
    "vw_volume_mesh", Status, c.c_void_p, c.c_int, c.POINTER(c.POINTER(vw_mesh))
)
vw_volume_to_sparse = declare(
    "vw_volume_to_sparse", Status, c.c_void_p, c.c_void_p, c.c_double, c.c_int,
    c.POINTER(c.c_void_p), c.POINTER(vw_tensor)
)
vw_register_mesh = declare(
    "vw_register_mesh", Status, c.c_void_p, c.POINTER(vw_mesh), c.c_void_p,
    c.POINTER(vw_fit_options), c.POINTER(c.c_void_p)
)

class vw_compile_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("architecture_specific", c.c_bool),
        ("name", c.c_char_p),
        ("defines", c.POINTER(c.c_char_p)),
        ("include_paths", c.POINTER(c.c_char_p)),
        ("flags", c.POINTER(c.c_char_p)),
    )

vw_compile_options_init = declare(
    "vw_compile_options_init", None, c.POINTER(vw_compile_options), c.c_size_t
)
vw_module_compile = declare(
    "vw_module_compile", Status, c.c_void_p, c.c_char_p, c.POINTER(vw_compile_options),
    c.POINTER(c.c_void_p)
)
vw_module_compile_file = declare(
    "vw_module_compile_file", Status, c.c_void_p, c.c_char_p, c.POINTER(vw_compile_options),
    c.POINTER(c.c_void_p)
)
vw_module_destroy = declare("vw_module_destroy", None, c.POINTER(c.c_void_p))
vw_module_kernel = declare(
    "vw_module_kernel", Status, c.c_void_p, c.c_char_p, c.POINTER(c.c_void_p)
)
vw_module_set_constant = declare(
    "vw_module_set_constant", Status, c.c_void_p, c.c_char_p, c.c_void_p, c.c_size_t
)

class vw_kernel_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("registers", c.c_int),
        ("max_threads", c.c_int),
        ("shared_bytes", c.c_size_t),
        ("local_bytes", c.c_size_t),
    )

vw_kernel_get_info = declare("vw_kernel_get_info", c.POINTER(vw_kernel_info), c.c_void_p)

class vw_launch_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("blocks", c.c_int * 3),
        ("threads", c.c_int * 3),
        ("cooperative", c.c_bool),
        ("shared_bytes", c.c_size_t),
    )

vw_launch_options_init = declare(
    "vw_launch_options_init", None, c.POINTER(vw_launch_options), c.c_size_t
)
vw_launch_options_cover = declare(
    "vw_launch_options_cover", None, c.POINTER(vw_launch_options), c.c_int64, c.c_int
)
vw_kernel_launch = declare(
    "vw_kernel_launch", Status, c.c_void_p, c.POINTER(vw_launch_options), c.POINTER(c.c_void_p)
)
vw_bundle_default_folder = declare("vw_bundle_default_folder", c.c_char_p)
vw_bundle_add_library = declare(
    "vw_bundle_add_library", Status, c.c_char_p, c.c_int, c.c_void_p, c.c_void_p
)
vw_bundle_add_source = declare(
    "vw_bundle_add_source", Status, c.c_char_p, c.c_int, c.c_char_p, c.POINTER(vw_compile_options)
)
vw_bundle_add_file = declare(
    "vw_bundle_add_file", Status, c.c_char_p, c.c_int, c.c_char_p, c.POINTER(vw_compile_options)
)
VW_HEALTH_GOOD = 0
VW_HEALTH_MISSING = 1
VW_HEALTH_BROKEN = 2

class vw_finding(Struct):
    __slots__ = ()
    _fields_ = (
        ("topic", c.c_char_p),
        ("health", c.c_int),
        ("text", c.c_char_p),
        ("remedy", c.c_char_p),
    )

vw_diagnose = declare("vw_diagnose", c.c_int, c.c_void_p, c.c_void_p)

class vw_timed_pose(Struct):
    __slots__ = ()
    _fields_ = (
        ("time", c.c_double),
        ("pose", vw_pose),
    )

class vw_trajectory(Struct):
    __slots__ = ()
    _fields_ = (
        ("count", c.c_size_t),
        ("poses", c.POINTER(vw_timed_pose)),
    )

vw_trajectory_create = declare("vw_trajectory_create", Status, c.POINTER(c.POINTER(vw_trajectory)))
vw_trajectory_destroy = declare("vw_trajectory_destroy", None, c.POINTER(c.POINTER(vw_trajectory)))
vw_trajectory_append = declare(
    "vw_trajectory_append", Status, c.POINTER(vw_trajectory), c.c_double, c.POINTER(vw_pose)
)
vw_trajectory_read = declare(
    "vw_trajectory_read", Status, c.c_char_p, c.POINTER(c.POINTER(vw_trajectory))
)
vw_trajectory_write = declare("vw_trajectory_write", Status, c.c_char_p, c.POINTER(vw_trajectory))
vw_trajectory_at = declare(
    "vw_trajectory_at", c.c_bool, c.POINTER(vw_trajectory), c.c_double, c.POINTER(vw_pose)
)

class vw_trajectory_error(Struct):
    __slots__ = ()
    _fields_ = (
        ("pairs", c.c_size_t),
        ("rmse", c.c_double),
        ("max", c.c_double),
        ("alignment", vw_pose),
    )

vw_trajectory_compare = declare(
    "vw_trajectory_compare", Status, c.POINTER(vw_trajectory), c.POINTER(vw_trajectory),
    c.POINTER(vw_trajectory_error)
)

class vw_fusion_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("depth_camera", vw_camera),
        ("color_camera", vw_camera),
        ("depth_to_color", vw_pose),
        ("depth_scale", c.c_double),
        ("min_depth", c.c_double),
        ("max_depth", c.c_double),
        ("voxel_size", c.c_double),
        ("truncation", c.c_double),
        ("max_weight", c.c_int),
        ("bounded", c.c_bool),
        ("bounds_min", c.c_double * 3),
        ("bounds_max", c.c_double * 3),
        ("memory_limit", c.c_size_t),
        ("first_pose", vw_pose),
        ("fast", c.c_bool),
        ("close_loops", c.c_bool),
        ("keyframe_memory", c.c_size_t),
    )

vw_fusion_options_init = declare(
    "vw_fusion_options_init", None, c.POINTER(vw_fusion_options), c.c_size_t
)
vw_fusion_create = declare(
    "vw_fusion_create", Status, c.c_void_p, c.POINTER(vw_fusion_options), c.POINTER(c.c_void_p)
)
vw_fusion_destroy = declare("vw_fusion_destroy", None, c.POINTER(c.c_void_p))
vw_fusion_push = declare(
    "vw_fusion_push", Status, c.c_void_p, Described, Described, c.POINTER(vw_pose)
)
VW_TRACKING_OK = 0
VW_TRACKING_NO_DEPTH = 1
VW_TRACKING_NO_OVERLAP = 2
VW_TRACKING_NOT_CONVERGED = 3
VW_TRACKING_UNKNOWN_PLACE = 4

class vw_fusion_state(Struct):
    __slots__ = ()
    _fields_ = (
        ("tracking", c.c_int),
        ("pose", vw_pose),
        ("frames", c.c_int64),
        ("frames_lost", c.c_int64),
        ("iterations", c.c_int),
        ("inlier_fraction", c.c_double),
        ("residual", c.c_double),
        ("color_correlation", c.c_double),
        ("color_is_registered", c.c_bool),
        ("keyframes", c.c_int64),
        ("keyframe_bytes", c.c_size_t),
        ("relocalisations", c.c_int64),
        ("loops", c.c_int64),
        ("corrections", c.c_int64),
    )

vw_fusion_get_state = declare("vw_fusion_get_state", c.POINTER(vw_fusion_state), c.c_void_p)
vw_fusion_trajectory = declare("vw_fusion_trajectory", c.POINTER(vw_trajectory), c.c_void_p)

class vw_loop(Struct):
    __slots__ = ()
    _fields_ = (
        ("frame", c.c_int64),
        ("earlier_frame", c.c_int64),
        ("drift", c.c_double),
        ("drift_angle", c.c_double),
        ("is_outvoted", c.c_bool),
    )

vw_fusion_loop = declare("vw_fusion_loop", c.POINTER(vw_loop), c.c_void_p, c.c_int64)
vw_fusion_settle = declare("vw_fusion_settle", Status, c.c_void_p)
vw_fusion_rewind = declare("vw_fusion_rewind", Status, c.c_void_p)
vw_fusion_replay = declare("vw_fusion_replay", Status, c.c_void_p, c.c_int64, Described, Described)
vw_fusion_continue = declare(
    "vw_fusion_continue", Status, c.c_void_p, c.c_char_p, c.POINTER(vw_fusion_options),
    c.POINTER(c.c_void_p)
)
vw_fusion_checkpoint = declare("vw_fusion_checkpoint", Status, c.c_void_p, c.c_char_p, c.c_char_p)
vw_fusion_resume = declare(
    "vw_fusion_resume", Status, c.c_void_p, c.c_char_p, c.POINTER(vw_fusion_options),
    c.POINTER(c.c_void_p)
)
vw_fusion_notes = declare("vw_fusion_notes", c.c_char_p, c.c_void_p)
vw_fusion_get_options = declare("vw_fusion_get_options", c.POINTER(vw_fusion_options), c.c_void_p)
vw_fusion_volume = declare("vw_fusion_volume", c.c_void_p, c.c_void_p)
VW_FRAME_RAW_DEPTH = 0
VW_FRAME_DEPTH = 1
VW_FRAME_VERTICES = 2
VW_FRAME_NORMALS = 3
VW_FRAME_VALID = 4
vw_fusion_map = declare("vw_fusion_map", Status, c.c_void_p, c.c_int, c.c_int, c.POINTER(vw_tensor))
vw_folder_prepare = declare("vw_folder_prepare", Status, c.c_char_p)
vw_file_write = declare("vw_file_write", Status, c.c_char_p, c.c_void_p, c.c_size_t)
vw_intrinsics_read = declare("vw_intrinsics_read", Status, c.c_char_p, c.POINTER(c.c_double))
vw_pose_read = declare("vw_pose_read", Status, c.c_char_p, c.POINTER(vw_pose))
vw_mesh_read = declare("vw_mesh_read", Status, c.c_char_p, c.POINTER(c.POINTER(vw_mesh)))
vw_mesh_write = declare("vw_mesh_write", Status, c.c_char_p, c.POINTER(vw_mesh))
vw_mesh_check_name = declare("vw_mesh_check_name", Status, c.c_char_p)
vw_array_read = declare(
    "vw_array_read", Status, c.c_char_p, c.c_int, c.POINTER(c.POINTER(vw_tensor))
)
vw_array_destroy = declare("vw_array_destroy", None, c.POINTER(c.POINTER(vw_tensor)))
vw_preview_write = declare(
    "vw_preview_write", Status, c.c_char_p, c.POINTER(vw_mesh), c.POINTER(vw_trajectory), c.c_int,
    c.c_int
)
vw_stream_create = declare("vw_stream_create", Status, c.c_void_p, c.POINTER(c.c_void_p))
vw_stream_wrap = declare("vw_stream_wrap", Status, c.c_void_p, c.c_void_p, c.POINTER(c.c_void_p))
vw_stream_destroy = declare("vw_stream_destroy", None, c.POINTER(c.c_void_p))
vw_stream_handle = declare("vw_stream_handle", c.c_void_p, c.c_void_p)
vw_stream_wait = declare("vw_stream_wait", Status, c.c_void_p)
vw_stream_wait_event = declare("vw_stream_wait_event", Status, c.c_void_p, c.c_void_p)
vw_context_stream = declare("vw_context_stream", c.c_void_p, c.c_void_p)
vw_context_set_stream = declare("vw_context_set_stream", Status, c.c_void_p, c.c_void_p)
vw_event_create = declare("vw_event_create", Status, c.c_void_p, c.POINTER(c.c_void_p))
vw_event_destroy = declare("vw_event_destroy", None, c.POINTER(c.c_void_p))
vw_event_record = declare("vw_event_record", Status, c.c_void_p)
vw_event_wait = declare("vw_event_wait", Status, c.c_void_p)
vw_event_is_reached = declare("vw_event_is_reached", Status, c.c_void_p, c.POINTER(c.c_bool))
vw_event_seconds = declare(
    "vw_event_seconds", Status, c.c_void_p, c.c_void_p, c.POINTER(c.c_double)
)
VW_MEMORY_POOL = 0
VW_MEMORY_DIRECT = 1
VW_MEMORY_CALLBACKS = 2

class vw_memory_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("backend", c.c_int),
        ("limit_bytes", c.c_size_t),
        ("limit_fraction", c.c_double),
        ("allocate", c.c_void_p),
        ("free", c.c_void_p),
        ("user", c.c_void_p),
    )

vw_memory_options_init = declare(
    "vw_memory_options_init", None, c.POINTER(vw_memory_options), c.c_size_t
)
vw_set_default_memory = declare("vw_set_default_memory", Status, c.POINTER(vw_memory_options))
vw_allocate = declare("vw_allocate", Status, c.c_void_p, c.c_size_t, c.POINTER(c.c_void_p))
vw_allocate_pinned = declare(
    "vw_allocate_pinned", Status, c.c_void_p, c.c_size_t, c.POINTER(c.c_void_p)
)
vw_allocate_mapped = declare(
    "vw_allocate_mapped", Status, c.c_void_p, c.c_size_t, c.POINTER(c.c_void_p),
    c.POINTER(c.c_void_p)
)
vw_free = declare("vw_free", Status, c.c_void_p, c.c_void_p)
vw_free_after = declare("vw_free_after", Status, c.c_void_p, c.c_void_p)
vw_fill = declare("vw_fill", Status, c.c_void_p, c.c_void_p, c.c_uint8, c.c_size_t)
vw_copy = declare("vw_copy", Status, c.c_void_p, c.c_void_p, c.c_void_p, c.c_size_t)
vw_download = declare("vw_download", Status, c.c_void_p, c.c_void_p, c.c_void_p, c.c_size_t)

class vw_memory_stats(Struct):
    __slots__ = ()
    _fields_ = (
        ("backend", c.c_int),
        ("in_use", c.c_size_t),
        ("cached", c.c_size_t),
        ("peak", c.c_size_t),
        ("limit", c.c_size_t),
        ("allocations", c.c_int64),
        ("backend_allocations", c.c_int64),
    )

vw_memory_get_stats = declare("vw_memory_get_stats", c.POINTER(vw_memory_stats), c.c_void_p)
vw_memory_reset_peak = declare("vw_memory_reset_peak", None, c.c_void_p)
vw_memory_trim = declare("vw_memory_trim", Status, c.c_void_p)

class vw_sharing_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("headless", c.c_bool),
        ("copy", c.c_bool),
        ("context", c.c_void_p),
        ("context_options", c.POINTER(vw_context_options)),
    )

vw_sharing_options_init = declare(
    "vw_sharing_options_init", None, c.POINTER(vw_sharing_options), c.c_size_t
)
vw_sharing_open = declare(
    "vw_sharing_open", Status, c.POINTER(vw_sharing_options), c.POINTER(c.c_void_p)
)
vw_sharing_close = declare("vw_sharing_close", None, c.POINTER(c.c_void_p))

class vw_sharing_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("context", c.c_void_p),
        ("renderer", c.c_char_p),
        ("copy_reason", c.c_char_p),
        ("bytes_copied", c.c_int64),
    )

vw_sharing_get_info = declare("vw_sharing_get_info", c.POINTER(vw_sharing_info), c.c_void_p)
vw_sharing_diagnose = declare("vw_sharing_diagnose", None, c.c_void_p, c.c_void_p)
VW_SHARED_VERTICES = 0
VW_SHARED_PIXELS = 1
VW_SHARED_TEXTURE = 2
vw_shared_create = declare(
    "vw_shared_create", Status, c.c_void_p, c.c_int, c.c_int, c.c_int, c.POINTER(c.c_int64),
    c.POINTER(c.c_void_p)
)
vw_shared_register = declare(
    "vw_shared_register", Status, c.c_void_p, c.c_int, c.c_uint, c.c_int, c.c_int,
    c.POINTER(c.c_int64), c.POINTER(c.c_void_p)
)
vw_shared_destroy = declare("vw_shared_destroy", None, c.POINTER(c.c_void_p))
vw_shared_resize = declare("vw_shared_resize", Status, c.c_void_p, c.POINTER(c.c_int64))
VW_ACCESS_WRITE = 1
VW_ACCESS_READ = 2
VW_ACCESS_READ_WRITE = 3
vw_shared_map = declare(
    "vw_shared_map", Status, c.POINTER(c.c_void_p), c.c_int, c.c_int, c.POINTER(vw_tensor)
)
vw_shared_unmap = declare("vw_shared_unmap", Status, c.POINTER(c.c_void_p), c.c_int)
vw_shared_use = declare("vw_shared_use", Status, c.c_void_p, c.POINTER(c.c_uint))
VW_SCENE_ROOM = 0
VW_SCENE_HALL = 1
VW_SCENE_WALL = 2

class vw_simulation_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("scene", c.c_int),
        ("width", c.c_int),
        ("height", c.c_int),
        ("loop_frames", c.c_int),
        ("frames", c.c_int),
        ("threads", c.c_int),
        ("noise", c.c_double),
        ("depth_bias", c.c_double),
        ("seed", c.c_uint64),
    )

vw_simulation_options_init = declare(
    "vw_simulation_options_init", None, c.POINTER(vw_simulation_options), c.c_size_t
)
vw_simulation_create = declare(
    "vw_simulation_create", Status, c.POINTER(vw_simulation_options), c.POINTER(c.c_void_p)
)
vw_simulation_destroy = declare("vw_simulation_destroy", None, c.POINTER(c.c_void_p))

class vw_simulation_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("camera", vw_camera),
        ("depth_scale", c.c_double),
        ("frame_rate", c.c_double),
        ("frames", c.c_int),
    )

vw_simulation_get_info = declare(
    "vw_simulation_get_info", c.POINTER(vw_simulation_info), c.c_void_p
)
vw_simulation_pose = declare("vw_simulation_pose", Status, c.c_void_p, c.c_int, c.POINTER(vw_pose))
vw_simulation_render = declare(
    "vw_simulation_render", Status, c.c_void_p, c.c_int, c.POINTER(c.c_uint16), c.POINTER(c.c_uint8)
)
vw_simulation_distance = declare(
    "vw_simulation_distance", c.c_double, c.c_void_p, c.POINTER(c.c_double)
)
vw_simulation_write = declare(
    "vw_simulation_write", Status, c.c_void_p, c.c_char_p, c.c_void_p, c.c_void_p
)
VW_DEPTH_UINT16 = 0
VW_DEPTH_UINT16_BIG = 1
VW_DEPTH_FLOAT32 = 2
VW_DEPTH_KINECT11 = 3
VW_DEPTH_KINECT11_PACKED = 4
VW_COLOR_RGB = 0
VW_COLOR_BGR = 1
VW_COLOR_RGBA = 2
VW_COLOR_BGRA = 3
VW_COLOR_GRAY = 4

class vw_source_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("depth_intrinsics", c.c_double * 4),
        ("color_intrinsics", c.c_double * 4),
        ("intrinsics_file", c.c_char_p),
        ("color_intrinsics_file", c.c_char_p),
        ("depth_distortion", c.c_double * 8),
        ("color_distortion", c.c_double * 8),
        ("depth_scale", c.c_double),
        ("depth_format", c.c_int),
        ("color", c.c_bool),
        ("require_intrinsics", c.c_bool),
        ("poses", c.c_char_p),
        ("world_to_camera", c.c_bool),
        ("opengl_axes", c.c_bool),
        ("require_poses", c.c_bool),
        ("threads", c.c_int),
        ("depth_width", c.c_int),
        ("depth_height", c.c_int),
        ("color_width", c.c_int),
        ("color_height", c.c_int),
        ("color_format", c.c_int),
        ("drop_frames", c.c_bool),
        ("start", c.c_int64),
        ("stop", c.c_int64),
        ("step", c.c_int64),
    )

vw_source_options_init = declare(
    "vw_source_options_init", None, c.POINTER(vw_source_options), c.c_size_t
)
vw_source_open = declare(
    "vw_source_open", Status, c.c_char_p, c.POINTER(vw_source_options), c.POINTER(c.c_void_p)
)
vw_source_open_pipe = declare(
    "vw_source_open_pipe", Status, c.c_int, c.POINTER(vw_source_options), c.POINTER(c.c_void_p)
)
vw_source_close = declare("vw_source_close", None, c.POINTER(c.c_void_p))

class vw_source_info(Struct):
    __slots__ = ()
    _fields_ = (
        ("layout", c.c_char_p),
        ("frames", c.c_int64),
        ("depth_camera", vw_camera),
        ("color_camera", vw_camera),
        ("depth_scale", c.c_double),
        ("has_poses", c.c_bool),
        ("depth_distortion", c.c_double * 8),
        ("color_distortion", c.c_double * 8),
        ("depth_file", c.c_char_p),
        ("color_file", c.c_char_p),
        ("intrinsics_file", c.c_char_p),
        ("color_intrinsics_file", c.c_char_p),
        ("poses_file", c.c_char_p),
    )

vw_source_get_info = declare("vw_source_get_info", c.POINTER(vw_source_info), c.c_void_p)

class vw_frame(Struct):
    __slots__ = ()
    _fields_ = (
        ("number", c.c_int64),
        ("time", c.c_double),
        ("name", c.c_char_p),
        ("depth", c.POINTER(vw_tensor)),
        ("color", c.POINTER(vw_tensor)),
        ("pose", c.POINTER(vw_pose)),
    )

vw_source_next = declare("vw_source_next", Status, c.c_void_p, c.POINTER(c.POINTER(vw_frame)))
vw_source_seek = declare("vw_source_seek", Status, c.c_void_p, c.c_int64)
vw_source_interrupt = declare("vw_source_interrupt", None, c.c_void_p)
vw_source_pose = declare("vw_source_pose", c.c_bool, c.c_void_p, c.c_int64, c.POINTER(vw_pose))
vw_source_check_poses = declare("vw_source_check_poses", c.c_bool, c.c_void_p)

class vw_conv_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("tf32", c.c_bool),
        ("relu", c.c_bool),
        ("scale", Described),
        ("bias", Described),
        ("residual", Described),
        ("mean", Described),
        ("variance", Described),
        ("epsilon", c.c_double),
    )

vw_conv_options_init = declare("vw_conv_options_init", None, c.POINTER(vw_conv_options), c.c_size_t)
vw_sparse_conv = declare(
    "vw_sparse_conv", Status, c.c_void_p, Described, Described, c.POINTER(vw_conv_options),
    Described
)

class vw_conv_gradients(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("input", Described),
        ("weights", Described),
        ("scale", Described),
        ("bias", Described),
        ("residual", Described),
    )

vw_conv_gradients_init = declare(
    "vw_conv_gradients_init", None, c.POINTER(vw_conv_gradients), c.c_size_t
)
vw_sparse_conv_backward = declare(
    "vw_sparse_conv_backward", Status, c.c_void_p, Described, Described, c.POINTER(vw_conv_options),
    Described, Described, c.POINTER(vw_conv_gradients)
)
vw_sparse_channelwise = declare(
    "vw_sparse_channelwise", Status, c.c_void_p, Described, Described, Described, Described
)
vw_sparse_channelwise_backward = declare(
    "vw_sparse_channelwise_backward", Status, c.c_void_p, Described, Described, Described,
    Described, Described, Described
)
VW_POOL_SUM = 0
VW_POOL_MEAN = 1
VW_POOL_MAX = 2
VW_POOL_FIRST = 3
vw_sparse_pool = declare(
    "vw_sparse_pool", Status, c.c_void_p, c.c_int, Described, Described, Described
)
vw_sparse_pool_backward = declare(
    "vw_sparse_pool_backward", Status, c.c_void_p, c.c_int, Described, Described, Described
)
vw_sparse_pool_labels = declare(
    "vw_sparse_pool_labels", Status, c.c_void_p, Described, c.c_int64, Described
)
vw_sparse_union = declare(
    "vw_sparse_union", Status, c.POINTER(c.c_void_p), c.POINTER(Described), c.c_int, Described
)
vw_sparse_union_backward = declare(
    "vw_sparse_union_backward", Status, c.POINTER(c.c_void_p), c.c_int, Described,
    c.POINTER(Described)
)
VW_BROADCAST_ADD = 0
VW_BROADCAST_MULTIPLY = 1
vw_sparse_broadcast = declare(
    "vw_sparse_broadcast", Status, c.c_void_p, c.c_int, Described, Described, Described
)
vw_sparse_broadcast_backward = declare(
    "vw_sparse_broadcast_backward", Status, c.c_void_p, c.c_int, Described, Described, Described,
    Described, Described
)

class vw_norm_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("epsilon", c.c_double),
        ("weight", Described),
        ("bias", Described),
        ("statistics", Described),
    )

vw_norm_options_init = declare("vw_norm_options_init", None, c.POINTER(vw_norm_options), c.c_size_t)
vw_sparse_instance_norm = declare(
    "vw_sparse_instance_norm", Status, c.c_void_p, Described, c.POINTER(vw_norm_options), Described
)
vw_sparse_instance_norm_backward = declare(
    "vw_sparse_instance_norm_backward", Status, c.c_void_p, Described, c.POINTER(vw_norm_options),
    Described, Described, Described, Described
)

class vw_batch_norm_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("epsilon", c.c_double),
        ("momentum", c.c_double),
        ("frozen", c.c_bool),
        ("relu", c.c_bool),
        ("weight", Described),
        ("bias", Described),
        ("residual", Described),
        ("running_mean", Described),
        ("running_variance", Described),
        ("batches", Described),
        ("statistics", Described),
    )

vw_batch_norm_options_init = declare(
    "vw_batch_norm_options_init", None, c.POINTER(vw_batch_norm_options), c.c_size_t
)
vw_sparse_batch_norm = declare(
    "vw_sparse_batch_norm", Status, c.c_void_p, Described, c.POINTER(vw_batch_norm_options),
    Described
)
vw_sparse_batch_norm_backward = declare(
    "vw_sparse_batch_norm_backward", Status, c.c_void_p, Described,
    c.POINTER(vw_batch_norm_options), Described, Described, Described, Described, Described,
    Described
)

class vw_dense_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("keep_stride", c.c_bool),
        ("corner", c.c_int64 * 8),
    )

vw_dense_options_init = declare(
    "vw_dense_options_init", None, c.POINTER(vw_dense_options), c.c_size_t
)
vw_sparse_to_dense = declare(
    "vw_sparse_to_dense", Status, c.c_void_p, Described, c.POINTER(vw_dense_options), Described
)
vw_sparse_from_dense = declare(
    "vw_sparse_from_dense", Status, c.c_void_p, Described, c.POINTER(vw_dense_options), Described
)
VW_FILTER_POINT = 0
VW_FILTER_LINEAR = 1
VW_EDGE_CLAMP = 0
VW_EDGE_ZERO = 1
VW_EDGE_WRAP = 2
VW_EDGE_MIRROR = 3

class vw_texture_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("normalized", c.c_bool),
        ("dimensions", c.c_int),
        ("filter", c.c_int),
        ("edge", c.c_int),
    )

vw_texture_options_init = declare(
    "vw_texture_options_init", None, c.POINTER(vw_texture_options), c.c_size_t
)
vw_texture_create = declare(
    "vw_texture_create", Status, c.c_void_p, Described, c.POINTER(vw_texture_options),
    c.POINTER(c.c_void_p)
)
vw_texture_destroy = declare("vw_texture_destroy", None, c.POINTER(c.c_void_p))
vw_texture_write = declare("vw_texture_write", Status, c.c_void_p, Described)
vw_texture_handle = declare("vw_texture_handle", c.c_uint64, c.c_void_p)
VW_VIEW_COLOR = 0
VW_VIEW_SHADED = 1
VW_VIEW_NORMALS = 2
VW_BACKS_AUTO = 0
VW_BACKS_SHOWN = 1
VW_BACKS_HIDDEN = 2

class vw_viewer_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("width", c.c_int),
        ("height", c.c_int),
        ("headless", c.c_bool),
        ("mode", c.c_int),
        ("backs", c.c_int),
        ("up", c.c_double * 3),
        ("point_size", c.c_double),
        ("title", c.c_char_p),
        ("context", c.c_void_p),
        ("context_options", c.POINTER(vw_context_options)),
    )

vw_viewer_options_init = declare(
    "vw_viewer_options_init", None, c.POINTER(vw_viewer_options), c.c_size_t
)
vw_viewer_open = declare(
    "vw_viewer_open", Status, c.POINTER(vw_viewer_options), c.POINTER(c.c_void_p)
)
vw_viewer_close = declare("vw_viewer_close", None, c.POINTER(c.c_void_p))
vw_viewer_sharing = declare("vw_viewer_sharing", c.c_void_p, c.c_void_p)

class vw_drawing(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("positions", Described),
        ("triangles", Described),
        ("normals", Described),
        ("colors", Described),
        ("features", Described),
        ("labels", Described),
        ("batches", Described),
        ("voxel_size", c.c_double),
        ("stride", c.c_int64),
    )

vw_label_color = declare("vw_label_color", None, c.c_int64, c.POINTER(c.c_uint8))
vw_drawing_init = declare("vw_drawing_init", None, c.POINTER(vw_drawing), c.c_size_t)

class vw_layer(Struct):
    __slots__ = ()
    _fields_ = (
        ("positions", c.c_void_p),
        ("normals", c.c_void_p),
        ("colors", c.c_void_p),
        ("triangles", c.c_void_p),
        ("origin", c.c_double * 3),
    )

vw_viewer_add = declare(
    "vw_viewer_add", Status, c.c_void_p, c.POINTER(vw_drawing), c.POINTER(c.POINTER(vw_layer))
)
vw_viewer_add_mesh = declare("vw_viewer_add_mesh", Status, c.c_void_p, c.POINTER(vw_mesh))
vw_viewer_add_trajectory = declare(
    "vw_viewer_add_trajectory", Status, c.c_void_p, c.POINTER(vw_trajectory)
)
vw_viewer_add_image = declare("vw_viewer_add_image", Status, c.c_void_p, c.c_void_p)

class vw_animation(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("image", c.POINTER(vw_raster)),
        ("inverse", c.c_bool),
        ("time", c.c_double),
    )

vw_animation_init = declare("vw_animation_init", None, c.POINTER(vw_animation), c.c_size_t)
vw_viewer_add_warp = declare(
    "vw_viewer_add_warp", Status, c.c_void_p, c.c_void_p, c.POINTER(vw_animation)
)
vw_viewer_clear = declare("vw_viewer_clear", None, c.c_void_p)
vw_viewer_look = declare(
    "vw_viewer_look", Status, c.c_void_p, c.POINTER(c.c_double), c.POINTER(c.c_double)
)
vw_viewer_draw = declare("vw_viewer_draw", Status, c.c_void_p)
vw_viewer_is_open = declare("vw_viewer_is_open", c.c_bool, c.c_void_p)
vw_viewer_wait = declare("vw_viewer_wait", c.c_bool, c.c_void_p, c.c_double)
vw_viewer_read = declare("vw_viewer_read", Status, c.c_void_p, c.POINTER(vw_tensor))
vw_viewer_write = declare("vw_viewer_write", Status, c.c_void_p, c.c_char_p)

class vw_watch_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("record", c.c_char_p),
        ("frames", c.c_int64),
    )

vw_watch_options_init = declare(
    "vw_watch_options_init", None, c.POINTER(vw_watch_options), c.c_size_t
)
vw_viewer_watch = declare(
    "vw_viewer_watch", Status, c.c_void_p, c.POINTER(vw_watch_options), c.c_void_p, c.c_void_p
)
VW_WATCH_GO_ON = 0
VW_WATCH_RESET = 1
VW_WATCH_STOP = 2
vw_watch_frame = declare("vw_watch_frame", c.c_int, c.c_void_p, c.c_void_p)
vw_watch_linger = declare("vw_watch_linger", c.c_int, c.c_void_p, c.c_void_p)
VW_SOLVER_EXACT = 0
VW_SOLVER_MIDPOINT = 1
VW_SOLVER_LIBCPAB = 2

class vw_warp(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("space", c.c_void_p),
        ("theta", Described),
        ("time", c.c_double),
        ("solver", c.c_int),
        ("steps", c.c_int),
        ("then", c.c_void_p),
    )

vw_warp_init = declare("vw_warp_init", None, c.POINTER(vw_warp), c.c_size_t)
vw_warp_cells = declare("vw_warp_cells", Status, c.c_void_p, Described, Described)
vw_warp_velocity = declare("vw_warp_velocity", Status, c.POINTER(vw_warp), Described, Described)
vw_warp_velocity_backward = declare(
    "vw_warp_velocity_backward", Status, c.POINTER(vw_warp), Described, Described, Described,
    Described
)
vw_warp_points = declare("vw_warp_points", Status, c.POINTER(vw_warp), Described, Described)
vw_warp_points_backward = declare(
    "vw_warp_points_backward", Status, c.POINTER(vw_warp), Described, Described,
    c.POINTER(Described), Described
)
vw_warp_trajectory = declare("vw_warp_trajectory", Status, c.POINTER(vw_warp), Described, Described)
vw_warp_jacobian = declare(
    "vw_warp_jacobian", Status, c.POINTER(vw_warp), Described, Described, Described
)
vw_warp_log_determinant_backward = declare(
    "vw_warp_log_determinant_backward", Status, c.POINTER(vw_warp), Described, Described, Described,
    Described
)
vw_warp_theta_jacobian = declare(
    "vw_warp_theta_jacobian", Status, c.POINTER(vw_warp), Described, Described
)

class vw_resample_options(Options):
    __slots__ = ()
    _fields_ = (
        ("size", c.c_size_t),
        ("nearest", c.c_bool),
        ("zero_outside", c.c_bool),
        ("points", Described),
    )

vw_resample_options_init = declare(
    "vw_resample_options_init", None, c.POINTER(vw_resample_options), c.c_size_t
)
vw_warp_resample = declare(
    "vw_warp_resample", Status, c.POINTER(vw_warp), Described, c.POINTER(vw_resample_options),
    Described
)
vw_warp_resample_backward = declare(
    "vw_warp_resample_backward", Status, c.POINTER(vw_warp), Described,
    c.POINTER(vw_resample_options), Described, Described, c.POINTER(Described), Described
)
