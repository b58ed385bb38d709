/* Lays a mesh on a volume's surface: first roughly, by matching its points to samples of that in
 * turns with moving them, and then by its field. */
#include <voxweld/bridge.h>

#include "bridge/approach_steps.h"
#include "core/mesh.h"
#include "core/number.h"
#include "fit/flows.h"
#include "fit/host.h"
#include "fit/staging.h"
#include "fusion/query_steps.h"
#include "fusion/volume.h"

enum {
    POINTS = 8192,       /* of the mesh, at most */
    ROUGH_POINTS = 2048, /* the first of those */
    SAMPLES = 4096,      /* of the surface */
    USUAL_BOXES = 8,
    ROUGH_BOXES = 4, /* at most */
    ROUGH_ROUNDS = 12,
    ROUGH_EVALUATIONS = 20, /* in each */
    EVALUATIONS = 100,
};

static const vw_roughness ROUGHNESS = {.stretch = 50, .bend = 5};

/* Neighbours' errors are alike, so all the points count as this many independent ones. */
static const double WITNESSES = 1000;

/* In unit coordinates. It shrinks round by round, so that wrong matches pull ever less. */
static const double FIRST_REACH = 0.05;

static const double FIELD_REACH = 0.15;  /* of the truncation distance */
static const double DOUBTFUL_COST = 0.4; /* for each point; one that is near nothing costs a half */

typedef struct surface_fit {
    vw_context *context;
    approach_pass pass;
    query_pass query;
    bool uses_field, must_match;
} surface_fit;

static vw_status compare(void *user, const vw_trial *trial, const vw_motion *flow)
{
    surface_fit *self = user;
    approach_pass *pass = &self->pass;
    pass->moved = self->query.points = flow->moved;
    pass->gradient = flow->gradient;
    if (self->uses_field) {
        VW_TRY(vw_query(self->context, &self->query));
        VW_TRY(vw_each_approach_field(self->context, pass, pass->count));
    } else {
        if (self->must_match)
            VW_TRY(vw_each_match_point(self->context, pass, pass->count));
        self->must_match = false;
        VW_TRY(vw_each_approach_samples(self->context, pass, pass->count));
    }
    float sums[COST_PARTS];
    VW_TRY(vw_each_sum_costs(self->context, pass, COST_PARTS));
    VW_TRY(vw_download(self->context, sums, pass->sums, sizeof sums));
    flow->gains[0] = WITNESSES / pass->count;
    trial->energies[0] = 0;
    for (int part = 0; part < COST_PARTS; part++)
        trial->energies[0] += flow->gains[0] * sums[part];
    return VW_OK;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Steps of this length, round and round, visit each of `count` items once. Those visited so far are
 * always spread over all, as it is near the golden section. */
static int64_t spreading_stride(int64_t count)
{
    int64_t stride = llround((sqrt(5) - 1) / 2 * (double)count);
    while (common_divisor(stride, count) > 1)
        stride++;
    return stride;
}

/* Of the finite vertices, some that are spread over the mesh. */
static vw_status choose_points(const vw_mesh *mesh, vw_host_arrays *host, vw_points *points,
                               double **normals)
{
    const int64_t count = (int64_t)mesh->vertex_count, stride = spreading_stride(count);
    const int wanted = count < POINTS ? (int)count : POINTS;
    *points = (vw_points){.dimension = 3};
    VW_TRY(VW_HOST_TAKE(host, 3 * wanted, &points->coordinates));
    VW_TRY(VW_HOST_TAKE(host, 3 * wanted, normals));
    for (int i = 0; i < wanted; i++) {
        const int64_t first = 3 * (i * stride % count);
        double *point = points->coordinates + 3 * points->count;
        for (int axis = 0; axis < 3; axis++) {
            const double normal = mesh->normals ? mesh->normals[first + axis] : 0;
            point[axis] = mesh->positions[first + axis];
            (*normals)[3 * points->count + axis] = isfinite(normal) ? normal : 0;
        }
        points->count += vw_all_finite(point, 3);
    }
    return VW_OK;
}

static vw_status send_vectors(vw_buffers *scratch, const double *values, int64_t count,
                              const float **on_device)
{
    vw_tensor tensor;
    VW_TRY(vw_stage_tensor(scratch, VW_FLOAT32, 2, (int64_t[]){count, 3}, &tensor));
    *on_device = tensor.data;
    return vw_send_doubles(scratch->context, values, &tensor);
}

/* Finds the domain, and gives the device the points in its unit coordinates. */
static vw_status stage_mesh(const vw_mesh *mesh, vw_buffers *scratch, vw_domain *domain,
                            vw_data_term *term, approach_pass *pass)
{
    VW_HOST_ARRAYS(host);
    vw_points points;
    double *normals;
    VW_TRY(choose_points(mesh, &host, &points, &normals));
    VW_TRY(vw_domain_of_points(&points, "the mesh's vertices", domain));
    const vw_affine to_unit = vw_domain_to_unit(domain);
    for (int64_t at = 0; at < 3 * points.count; at += 3)
        vw_affine_apply(&to_unit, points.coordinates + at, points.coordinates + at);
    term->point_count = (int)points.count;
    pass->metres = (float)(1 / to_unit.linear[0][0]);
    VW_TRY(send_vectors(scratch, points.coordinates, points.count, &term->points));
    VW_TRY(send_vectors(scratch, normals, points.count, &pass->normals));
    VW_TRY(VW_TAKE(scratch, points.count, &pass->costs));
    VW_TRY(VW_TAKE(scratch, points.count, &pass->matches));
    return VW_TAKE(scratch, COST_PARTS, &pass->sums);
}

/* `of_volume` holds the samples, which are complete on return. */
static vw_status stage_volume(vw_volume *volume, vw_buffers *of_volume, vw_buffers *scratch,
                              const vw_domain *domain, int points, surface_fit *self)
{
    VW_SCRATCH(for_surface, volume->context);
    vw_mesh surface;
    VW_TRY(vw_volume_surface(volume, 0, &for_surface, &surface));
    if (surface.vertex_count == 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the volume has no surface");
    sampling_pass sampling = {surface.positions, surface.normals, (int)surface.vertex_count,
                              spreading_stride((int64_t)surface.vertex_count),
                              .metres = self->pass.metres};
    self->query = query_of_floats(&volume->grid, NULL, points);
    self->query.scale = sampling.metres;
    for (int axis = 0; axis < 3; axis++)
        sampling.corner[axis] = self->query.offset[axis] = domain->lower[axis];
    VW_TRY(VW_TAKE(of_volume, SAMPLES, &sampling.samples));
    VW_TRY(vw_each_sample_surface(volume->context, &sampling, SAMPLES));
    VW_TRY(VW_TAKE(scratch, points, &self->query.distances));
    VW_TRY(VW_TAKE(scratch, 3 * points, &self->query.gradients));
    self->pass.samples = sampling.samples;
    self->pass.sample_count = SAMPLES;
    /* A mesh has about one vertex for each square voxel. */
    const double spacing =
        volume->grid.voxel_size * sqrt(fmax(1, (double)sampling.vertices / SAMPLES));
    self->pass.spacing = (float)(spacing / sampling.metres);
    self->pass.distances = self->query.distances;
    self->pass.slopes = self->query.gradients;
    return vw_context_wait(volume->context);
}

static vw_status improve(vw_job *job, vw_flows *flows, vw_data_term term, double reach)
{
    surface_fit *self = term.user;
    self->pass.count = term.point_count;
    self->pass.reach = (float)reach;
    term.detail = reach;
    VW_TRY(vw_flows_improve(flows, &term));
    job->done++;
    return vw_job_report(job);
}

static vw_status fit_roughly(vw_job *job, vw_flows *flows, vw_data_term term, double last_reach)
{
    surface_fit *self = term.user;
    term.point_count = min_int(term.point_count, ROUGH_POINTS);
    term.evaluations = ROUGH_EVALUATIONS;
    for (int round = 0; round < ROUGH_ROUNDS; round++) {
        const double shrunk = pow(last_reach / FIRST_REACH, (double)round / ROUGH_ROUNDS);
        self->must_match = true;
        VW_TRY(improve(job, flows, term, FIRST_REACH * shrunk));
    }
    return VW_OK;
}

static vw_status fit(vw_job *job, vw_flows *flows, const vw_data_term *term, double truncation)
{
    surface_fit *self = term->user;
    const int finest = vw_job_boxes(job, USUAL_BOXES, 3);
    const int levels = vw_level_count(ROUGH_BOXES, finest);
    const double reach = FIELD_REACH * truncation / self->pass.metres;
    job->total = ROUGH_ROUNDS + levels;
    for (int level = levels - 1; level >= 0; level--) {
        VW_TRY(vw_flows_tessellate(flows, vw_level_boxes(finest, level)));
        if (!self->uses_field)
            VW_TRY(fit_roughly(job, flows, *term, reach));
        self->uses_field = true;
        VW_TRY(improve(job, flows, *term, reach));
    }

    double energy;
    const vw_trial result = {1, (const int[]){0}, flows->theta, .energies = &energy};
    VW_TRY(vw_flows_compare(flows, term, &result));
    if (!(energy / WITNESSES < DOUBTFUL_COST))
        vw_log(VW_LOG_WARNING, "much of the mesh ends far from the volume's surface, so the fit "
                               "may be wrong; are the two scans in one frame?");
    return VW_OK;
}

vw_status vw_register_mesh(vw_context *context, const vw_mesh *mesh, vw_volume *volume,
                           const vw_fit_options *options, vw_deformation **deformation)
{
    VW_REQUIRE(deformation);
    *deformation = NULL;
    VW_REQUIRE(context);
    VW_REQUIRE(mesh);
    VW_REQUIRE(volume);
    VW_TRY(vw_mesh_check(mesh));
    const vw_device here = context->device, there = volume->context->device;
    if (here.type != there.type || here.index != there.index)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the volume is on %s, so the fit must be too, not on %s",
                       vw_context_name(volume->context), vw_context_name(context));
    vw_job job;
    VW_TRY(vw_job_start(context, options, 3, &job));
    if (!job.options.flow)
        return VW_FAIL(VW_ERROR_ARGUMENT, "flow is off, and a mesh has no other stage");

    VW_SCRATCH(of_volume, volume->context);
    VW_SCRATCH(scratch, context);
    VW_FLOWS(flows) = {.job = &job, .roughness = ROUGHNESS, .items = 1};
    surface_fit self = {.context = context};
    vw_data_term term = {.compare = compare, .user = &self, .evaluations = EVALUATIONS};
    VW_TRY(stage_mesh(mesh, &scratch, &flows.domain, &term, &self.pass));
    VW_TRY(stage_volume(volume, &of_volume, &scratch, &flows.domain, term.point_count, &self));
    VW_TRY(fit(&job, &flows, &term, volume->info.truncation));
    return vw_domain_deform(&flows.domain, flows.space, flows.theta, NULL, deformation);
}
