# Coordinates and maps
voxweld_sources(batches.c check.c derive.c draft.c draft_steps.c manager.c map.c map_forms.c
                map_steps.c pairs_cpu.c points.c report.c search_cpu.c window.c)
voxweld_kernel_sources(draft_steps.c map_steps.c map_forms.cu
                       draft_steps.h element.h links.h map_steps.h points_math.h)

# Operations other than convolution
voxweld_sources(broadcast.c channelwise.c dense.c norm.c pool.c reduce.c)
foreach(name dense reduce rows)
  voxweld_real_sources(${name}_steps.c)
  voxweld_kernel_variants(${name}_steps.c REAL=float,double)
  voxweld_kernel_sources(${name}_steps.h)
endforeach()
voxweld_kernel_sources(affine.h half.h piece.h)

# Batch norm. The known dtypes are vw_dtype's numbers for float32, float16 and bfloat16.
voxweld_sources(batch_norm.c batch_norm_gpu.c)
voxweld_real_sources(batch_norm_cpu.c)
voxweld_kernel_sources(batch_norm_math.h batch_norm_pass.h)
voxweld_kernel_variants(batch_norm.cu REAL=float KNOWN_DTYPE=0,3,5,6)
voxweld_kernel_variants(batch_norm.cu REAL=double KNOWN_DTYPE=0)

# Convolution. The rules in conv_gpu.c and products_gpu.c choose among these variants.
voxweld_sources(conv.c conv_gpu.c factors.c products_gpu.c)
voxweld_real_sources(conv_cpu.c products_cpu.c)
voxweld_kernel_sources(barrier.h conv_output.h conv_pass.h format.h mma.h products_tile.h staging.h
                       wgmma.h)
voxweld_kernel_variants(conv_pack.cu REAL=float,double)
voxweld_kernel_variants(products_total.cu REAL=float,double)
foreach(card "OLDEST;75;FORMAT=F16" "OLDEST;80;FORMAT=BF16,TF32")
  voxweld_kernel_variants(conv.cu ${card} COLUMNS=32,64,96,128)
  voxweld_kernel_variants(products.cu ${card} COLUMNS=32,64,128 HOPPER=0)
endforeach()
voxweld_kernel_variants(conv.cu FORMAT=F32 COLUMNS=32,64)
voxweld_kernel_variants(conv.cu FORMAT=F64 COLUMNS=32)
voxweld_kernel_variants(products.cu FORMAT=F32,F64 COLUMNS=32,64 HOPPER=0)
voxweld_kernel_variants(conv.cu OLDEST 90 NEWEST 90 FORMAT=SPLIT COLUMNS=32,64,96,128)
voxweld_kernel_variants(products.cu OLDEST 90 NEWEST 90 FORMAT=SPLIT COLUMNS=32,64,96,128 HOPPER=0)
voxweld_kernel_variants(conv_hopper.cu OLDEST 90 NEWEST 90 FORMAT=F16,BF16 COLUMNS=64,96,128,256)
voxweld_kernel_variants(products.cu OLDEST 90 NEWEST 90 FORMAT=F16,BF16 COLUMNS=128,256 HOPPER=1)
