# Discovery and contexts
voxweld_sources(choice.c context.c count.c cuda_driver.c diagnose.c event.c gpu.c graph.c info.c
                list.c nvml.c stream.c)
# Memory
voxweld_sources(allocator.c arena.c backend.c block.c buffers.c copy.c memory_options.c
                memory_pool.c tensor.c texture.c upload.c)
# Kernels
voxweld_sources(builtin.c bundle.c cache.c code.c compiler.c entry.c includes.c launch.c module.c
                nvrtc.c program.c step.c)
voxweld_kernel_sources(probe.cu probe_math.h step.h)
