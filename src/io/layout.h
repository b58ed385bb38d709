/* The two ways in which a recording gives its frames: by lists, or by the names of its files. */
#ifndef VW_IO_LAYOUT_H
#define VW_IO_LAYOUT_H

#include "io/recording.h"

#define VW_ASSOCIATIONS "associations.txt|assoc*.txt|*association.txt|*associations.txt|*_assoc.txt"
#define VW_TUM_LISTS "depth.txt|" VW_ASSOCIATIONS
#define VW_POSE_ENDINGS "*.txt|*.npy|*.csv"

enum {
    VW_MAX_PLACES = 5
};

/* The folder of the frames or their lists, and then those around it that belong to the recording.
 */
typedef struct vw_places {
    int count;
    vw_folder folders[VW_MAX_PLACES];
} vw_places;

/* layout_tum.c: for a folder that has one of VW_TUM_LISTS. */
vw_status vw_list_tum(const vw_folder *folder, bool color, vw_recording *recording);

/* layout_names.c */

/* Leaves the list empty if the folder has no depth images. */
vw_status vw_list_depth_images(const vw_folder *folder, vw_file_list *depths);

/* For a recording that has its depth images. */
vw_status vw_list_color_images(const vw_places *places, vw_recording *recording);
vw_status vw_list_pose_files(const vw_places *places, vw_recording *recording);

/* Sets the layout, and what its data set publishes. */
void vw_name_layout(vw_recording *recording);

/* side_files.c */

/* Finds the files of intrinsics, and one of poses unless each frame has its own. */
vw_status vw_find_side_files(const vw_places *places, vw_recording *recording);

#endif
