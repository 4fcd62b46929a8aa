#include "engine/rundir/table.h"

union cells {
    uint8_t bytes[SEGMENT_ROWS];
    uint32_t words[SEGMENT_ROWS];
    int64_t longs[SEGMENT_ROWS];
};

static enum sheaf_element element_of(const struct column *column)
{
    return column->width == 1   ? SHEAF_ARRAY_UINT8
           : column->width == 8 ? SHEAF_ARRAY_INT64
                                : SHEAF_ARRAY_UINT32;
}

static char *first_cell(const struct part *part, const struct column *column, size_t row)
{
    return (char *)part->array + row * part->stride + part->offset + column->offset;
}

void write_part(struct sheaf_writer *writer, const struct part *part, size_t row, size_t rows)
{
    union cells cells;
    for (const struct column *column = part->columns; column->name; column++) {
        const char *cell = first_cell(part, column, row);
        for (size_t i = 0; i < rows; i++, cell += part->stride) {
            if (column->width == 1)
                cells.bytes[i] = *(const uint8_t *)cell;
            else if (column->width == 8)
                cells.longs[i] = *(const int64_t *)cell;
            else
                cells.words[i] =
                    column->width == 2 ? *(const uint16_t *)cell : *(const uint32_t *)cell;
        }
        sheaf_write_array(writer, column->name, element_of(column), &cells, rows);
    }
}

void read_part(struct sheaf_reader *reader, const struct part *part, size_t row, size_t rows)
{
    union cells cells;
    for (const struct column *column = part->columns; column->name; column++) {
        sheaf_read_array_into(reader, column->name, element_of(column), &cells, rows);
        char *cell = first_cell(part, column, row);
        size_t stride = part->stride, width = column->width;
        for (size_t i = 0; i < rows; i++, cell += stride) {
            if (width == 1)
                *(uint8_t *)cell = cells.bytes[i];
            else if (width == 8)
                *(int64_t *)cell = cells.longs[i];
            else if (width == 4)
                *(uint32_t *)cell = cells.words[i];
            else
                *(uint16_t *)cell = (uint16_t)cells.words[i];
        }
    }
}
