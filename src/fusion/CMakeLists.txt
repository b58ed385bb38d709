voxweld_sources(allocate.c cube_table.c fusion.c integrate.c marching.c marching_cpu.c measure.c
                options.c picture.c raycast.c track.c volume.c)
voxweld_simd_sources(allocate_cpu.c integrate_cpu.c measure_cpu.c raycast_cpu.c track_cpu.c)
set(VOXWELD_FAST_MATH ON)
voxweld_kernel_sources(
  allocate.cu integrate.cu marching.cu measure.cu raycast.cu track.cu
  allocate_math.h camera_math.h cube_table.h frame_maps.h icp_solver.h integrate_math.h
  marching_math.h measure_math.h normal_equations.h raycast_math.h
  sample_math.h shade_math.h track_math.h voxel_grid.h)
