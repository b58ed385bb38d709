# Deformations
voxweld_sources(affine.c deform_points.c deform_raster.c deformation.c domain.c draw.c grid.c host.c
                place_steps.c staging.c)

# Fitting in general; pictures; landmarks; series
voxweld_sources(flows.c job.c lattice.c metropolis.c minimise.c roughness.c)
voxweld_sources(ladder.c measure.c measure_steps.c pyramid.c register.c search.c)
voxweld_sources(landmarks.c)
voxweld_sources(align_jointly.c align_nearest.c aligner.c match.c match_steps.c metric.c signals.c)

foreach(name match measure place)
  voxweld_kernel_variants(${name}_steps.c)
  voxweld_kernel_sources(${name}_steps.h)
endforeach()
voxweld_kernel_sources(lattice_math.h)
