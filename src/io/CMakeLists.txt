# Plumbing, and text.
voxweld_sources(array_output.c field.c folder.c input_file.c row.c settings_file.c sheet.c
                sheet_heading.c table.c)
# Formats.
voxweld_sources(
  array_file.c calibration_file.c exif.c image.c image_array.c image_jpeg.c image_netpbm.c
  image_png.c matrix_file.c nifti.c nifti_header.c nifti_placement.c npy.c ply.c ply_read.c
  ply_write.c points_file.c points_text.c raster_file.c series_file.c series_label_guess.c
  series_labels.c series_text.c trajectory.c trajectory_compare.c trajectory_file.c vwarp.c)
voxweld_sources(glb_write.c mesh_file.c obj_write.c)
# Recordings and streams.
voxweld_sources(
  calibration.c developer.c file_list.c file_series.c inbox.c layout_names.c layout_tum.c lens.c
  pose_check.c prefetch.c recording.c reference.c side_files.c
  source.c source_files.c source_pipe.c)
# Pictures.
voxweld_sources(canvas.c font.c overlay.c preview.c series_plot.c viewpoint.c)
