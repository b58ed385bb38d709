/* Tracks and fuses a recording frame by frame, prints each position and writes the mesh. */
#include <voxweld/voxweld.h>

#include <stdio.h>
#include <stdlib.h>

static void check(vw_status status)
{
    if (status != VW_OK) {
        fprintf(stderr, "%s\n", vw_last_error());
        exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s RECORDING MESH.ply\n", argv[0]);
        return 2;
    }
    vw_context *context;
    vw_source *source;
    check(vw_context_open(NULL, &context)); /* a GPU if there is one, else the CPU */
    check(vw_source_open(argv[1], NULL, &source));

    vw_fusion *fusion;
    vw_fusion_options options = vw_fusion_defaults();
    options.depth_camera = vw_source_get_info(source)->depth_camera;
    options.color_camera = vw_source_get_info(source)->color_camera;
    options.depth_scale = vw_source_get_info(source)->depth_scale;
    check(vw_fusion_create(context, &options, &fusion));

    const vw_fusion_state *state = vw_fusion_get_state(fusion);
    const double *position = state->pose.translation;
    const vw_frame *frame;
    while (check(vw_source_next(source, &frame)), frame) {
        check(vw_fusion_push(fusion, frame->depth, frame->color, NULL)); /* or a known pose */
        if (state->tracking == VW_TRACKING_OK)
            printf("%.6f %.4f %.4f %.4f\n", frame->time, position[0], position[1], position[2]);
    }

    check(vw_fusion_settle(fusion));
    if (state->corrections > 0) { /* loops have moved the path: a second pass smooths the mesh */
        check(vw_source_seek(source, 0));
        check(vw_fusion_rewind(fusion));
        while (check(vw_source_next(source, &frame)), frame)
            check(vw_fusion_replay(fusion, frame->number, frame->depth, frame->color));
    }

    vw_mesh *mesh;
    check(vw_volume_mesh(vw_fusion_volume(fusion), 0, &mesh));
    check(vw_mesh_write(argv[2], mesh));
    vw_mesh_destroy(&mesh);
    vw_fusion_destroy(&fusion);
    vw_source_close(&source);
    vw_context_close(&context);
}
