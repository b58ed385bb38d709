voxweld_sources(allocate.c cube_table.c fusion.c integrate.c locate.c marching.c marching_cpu.c
                measure.c options.c picture.c pipeline.c raycast.c track.c volume.c)
voxweld_sources(atlas.c keyframe_steps.c matcher.c registration.c relocalise.c sketch.c)
voxweld_sources(correct.c envelope.c history.c information.c loops.c pose_graph.c pose_solver.c)
voxweld_sources(capture.c checkpoint.c earlier.c host_volume.c merge.c saved.c)
voxweld_sources(query.c query_steps.c)
voxweld_simd_sources(allocate_cpu.c integrate_cpu.c measure_cpu.c raycast_cpu.c track_cpu.c)
set(VOXWELD_FAST_MATH ON)
voxweld_kernel_sources(
  allocate.cu integrate.cu keyframe_steps.c marching.cu measure.cu raycast.cu track.cu
  allocate_math.h brightness_math.h camera_math.h cube_table.h exposure.h frame_maps.h icp_solver.h
  integrate_math.h keyframe_steps.h marching_math.h measure_math.h normal_equations.h
  raycast_math.h sample_math.h shade_math.h track_math.h voxel_grid.h)
voxweld_kernel_sources(query_steps.c query_steps.h)
