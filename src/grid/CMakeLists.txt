voxweld_sources(scan.c sort.c)
voxweld_kernel_sources(block_table.h coord_table.h scan.cu scan_block.h scan_pass.h sort.cu)
