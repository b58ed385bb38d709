voxweld_sources(archive.c cgroup.c cpu.c elements.c geometry.c mesh.c mesh_pieces.c number.c options.c output_file.c path.c
                pool.c raster.c series.c status.c tensor.c text_file.c)
voxweld_kernel_sources(atomic.h lanes.h lanes_gpu.h portable.h real.h rigid.h)
