/* Monotone regression: fits a rising curve to noisy doses and responses, and inverts it. */
#include <voxweld/voxweld.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 200
};

static void check(vw_status status)
{
    if (status != VW_OK) {
        fprintf(stderr, "%s\n", vw_last_error());
        exit(1);
    }
}

static double true_response(double dose)
{
    return 100 / (1 + exp(2 * (4 - dose)));
}

int main(void)
{
    double doses[COUNT], responses[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const double noise = 5 * sin(i * i); /* as good as random */
        doses[i] = 10.0 * i / COUNT;
        responses[i] = true_response(doses[i]) + noise;
    }

    /* The pairs are landmarks in one dimension, and a warp of a line is monotone. */
    vw_context *context;
    vw_deformation *curve;
    const vw_points x = {.count = COUNT, .dimension = 1, .coordinates = doses};
    const vw_points y = {.count = COUNT, .dimension = 1, .coordinates = responses};
    check(vw_context_open(NULL, &context));
    check(vw_register_points(context, &x, &y, NULL, &curve));

    double value;
    vw_points point = {.count = 1, .dimension = 1, .coordinates = &value};
    for (int dose = 1; dose < 10; dose++) {
        value = dose;
        check(vw_deform_points(curve, NULL, &point));
        printf("dose %d: fitted %5.1f, true %5.1f\n", dose, value, true_response(dose));
    }

    vw_deform_options backward = vw_deform_defaults();
    backward.inverse = true;
    value = 50;
    check(vw_deform_points(curve, &backward, &point));
    printf("half the response takes a dose of %.1f\n", value);

    vw_deformation_destroy(&curve);
    vw_context_close(&context);
    return 0;
}
