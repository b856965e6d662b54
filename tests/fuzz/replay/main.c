/* main.c: stands in for libFuzzer, and gives a target each file that the command line names. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void replay(const char *path)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (file == NULL || fstat(fileno(file), &status) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    /* Of the exact size, so that AddressSanitizer sees a read past the end. */
    uint8_t *data = malloc(status.st_size);
    size_t size = fread(data, 1, status.st_size, file);
    fclose(file);

    fprintf(stderr, "Running %s\n", path);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argument_count, char **arguments)
{
    for (int i = 1; i < argument_count; i++) {
        replay(arguments[i]);
    }
    return EXIT_SUCCESS;
}
