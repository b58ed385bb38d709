voxweld_sources(
  array_output.c calibration.c canvas.c exif.c image.c image_jpeg.c image_png.c input_file.c
  layout_seven_scenes.c layout_tum.c matrix_file.c nifti.c nifti_header.c nifti_placement.c npy.c
  ply.c prefetch.c preview.c raster_file.c recording.c source.c table.c trajectory.c
  trajectory_compare.c trajectory_file.c viewpoint.c)
