voxweld_sources(
  array_file.c array_output.c calibration.c canvas.c exif.c field.c font.c image.c image_jpeg.c
  image_png.c input_file.c layout_seven_scenes.c layout_tum.c matrix_file.c nifti.c nifti_header.c
  nifti_placement.c npy.c ply.c ply_read.c ply_write.c points_file.c points_text.c prefetch.c
  preview.c raster_file.c recording.c row.c series_file.c series_label_guess.c series_labels.c
  series_plot.c series_text.c sheet.c sheet_heading.c source.c table.c trajectory.c
  trajectory_compare.c trajectory_file.c viewpoint.c overlay.c vwarp.c)
