#include "io/series_labels.h"

#include "core/number.h"
#include "core/series.h"
#include "core/tensor.h"
#include "io/npy.h"
#include "io/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

vw_status vw_label_by_number(vw_series_set *set, int64_t index, double number)
{
    return vw_series_set_label(set, index, vw_number_as_text(number).text);
}

vw_status vw_label_by_cell(vw_series_set *set, int64_t index, vw_field cell)
{
    const double number = vw_field_value(cell);
    if (fabs(number) < 0x1p53) /* beyond which a double would lose digits of the name */
        return vw_label_by_number(set, index, number);
    char *label = malloc((size_t)cell.length + 1);
    if (!label)
        return VW_OUT_OF_MEMORY();
    char *end = label;
    for (int i = 0; i < cell.length; i += cell.text[i] == cell.quote ? 2 : 1)
        *end++ = cell.text[i] == '\n' ? ' ' : cell.text[i];
    *end = '\0';
    const vw_status status = vw_series_set_label(set, index, label);
    free(label);
    return status;
}

static vw_status refuse_count(const char *path, int64_t labels, const vw_series_set *set)
{
    return VW_FAIL(VW_ERROR_FORMAT, "%s holds %lld labels, but there are %lld series", path,
                   (long long)labels, (long long)set->count);
}

static vw_status label_from_array(const char *path, const vw_tensor *array, vw_series_set *set)
{
    const double *numbers = array->data;
    if (vw_tensor_elements(array) != set->count)
        return refuse_count(path, vw_tensor_elements(array), set);
    for (int64_t i = 0; i < set->count; i++) {
        if (!isfinite(numbers[i]))
            return VW_FAIL(VW_ERROR_FORMAT, "%s: label %lld is not finite", path, (long long)i + 1);
        VW_TRY(vw_label_by_number(set, i, numbers[i]));
    }
    return VW_OK;
}

/* Labels may be words, so only the count tells whether there is a heading. Of several columns the
 * labels are in the one so named, or else the last. */
static vw_status label_from_sheet(vw_sheet *sheet, vw_series_set *set)
{
    vw_sheet_drop_comments(sheet);
    if (sheet->row_count == 1 && sheet->rows[0].cells.count == set->count) {
        for (int i = 0; i < sheet->rows[0].cells.count; i++)
            VW_TRY(vw_label_by_cell(set, i, vw_sheet_cell(sheet, 0, i)));
        return VW_OK;
    }
    if (sheet->row_count == 0)
        return refuse_count(sheet->path, 0, set);

    const vw_row *top = &sheet->rows[0].cells;
    const int named = vw_row_find(top, VW_LABEL_NAMES);
    const int column = named >= 0 ? named : top->count - 1;
    /* pandas heads a column that has no name with 0. */
    const bool may_be_heading = vw_field_kind_of(top->fields[column]) == VW_FIELD_WORD ||
                                vw_field_is(top->fields[column], "0");
    const int64_t first = sheet->row_count - set->count;
    if (first != 0 && !(first == 1 && may_be_heading))
        return refuse_count(sheet->path, sheet->row_count - (named >= 0), set);
    if (first == 1)
        vw_log(VW_LOG_NOTICE, "%s, line %zu: taken as a heading", sheet->path, sheet->rows[0].line);
    for (int64_t i = 0; i < set->count; i++) {
        const vw_field cell = vw_sheet_cell(sheet, first + i, column);
        if (cell.length == 0) {
            vw_set_error("the label is missing");
            return vw_sheet_blame(sheet, first + i, VW_ERROR_FORMAT);
        }
        VW_TRY(vw_label_by_cell(set, i, cell));
    }
    return VW_OK;
}

vw_status vw_labels_read(const char *path, vw_series_set *set)
{
    if (vw_is_npy(path)) {
        vw_tensor array;
        VW_TRY(vw_npy_read_doubles(path, &array));
        const vw_status status = label_from_array(path, &array, set);
        free(array.data);
        return status;
    }
    vw_sheet sheet;
    vw_status status = vw_sheet_read(path, "\t;,", &sheet); /* a label may hold blanks */
    if (status == VW_OK)
        status = label_from_sheet(&sheet, set);
    vw_sheet_release(&sheet);
    return status;
}
