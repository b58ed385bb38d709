# Spaces
voxweld_sources(basis.c constraints.c convert.c dense.c linear.c null_space.c prior.c space.c
                tessellation.c)

# Operations
voxweld_sources(chain.c chain_backward.c flow.c flow_gpu.c jacobians.c points.c resample.c
                table_steps.c tables.c)
set(solvers flow_boxes_cpu.c flow_line_cpu.c flow_tetrahedra_cpu.c flow_triangles_cpu.c)
voxweld_real_sources(${solvers})
# They are unrolled and vectorised by hand, so -O3 only doubles the time that they take to compile.
set_source_files_properties(${solvers} DIRECTORY ${PROJECT_SOURCE_DIR}
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
voxweld_kernel_sources(table_steps.c wide_map.cu
                       device_map.h exponential.h faces.h flow_pass.h jobs.h log_determinant.h
                       point_lanes.h region.h sampling.h segment_line.h segment_series.h solvers.h
                       sums.h table_steps.h)
set(VOXWELD_FAST_MATH ON)
voxweld_kernel_variants(flow.cu REAL=float,double GEOMETRY=LINE,TRIANGLES,TETRAHEDRA)
voxweld_kernel_variants(flow.cu REAL=float,double GEOMETRY=BOXES BOX_AXES=2,3,4,5,6,7,8)
