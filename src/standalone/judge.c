enum { MENDED = 0, BUG = 1, CANNOT_TELL = 125 };

#ifndef LIMIT
#define LIMIT 20
#endif

// What it means if the module does not compile and run.
#ifdef RESULT
enum { NO_RESULT = CANNOT_TELL };
#else
enum { NO_RESULT = BUG };
#endif

static void fail(int status, const char *what, const char *detail) {
    fprintf(stderr, "%s: %s %s\n", status == BUG ? "FAIL" : "cannot tell", what, detail);
    exit(status);
}

static void check(int status, const char *call, int error) {
    char detail[32];
    snprintf(detail, sizeof detail, "gave error %d", error);
    if (error) fail(status, call, detail);
}

static void hung(int number) {
    static const char message[] = "no answer in time\n";
    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(NO_RESULT);
}

// Reads the module that the first argument names, and ends it with a zero byte.
static void *read_module(int argc, char **argv, size_t *size) {
    if (argc < 2 || argc > 3) fail(CANNOT_TELL, "usage:", "repro MODULE [DEVICE]");
    FILE *file = fopen(argv[1], "rb");
    long end = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
    void *bytes = end > 0 ? calloc((size_t)end + 1, 1) : NULL;
    *size = (size_t)end;
    if (!bytes || fseek(file, 0, SEEK_SET) || !fread(bytes, *size, 1, file)) fail(CANNOT_TELL, "cannot read", argv[1]);
    fclose(file);
    return bytes;
}

static void start_clock(void) {
    fflush(stdout);
    signal(SIGALRM, hung);
    alarm(LIMIT);
}

static int judge(void) {
    alarm(0);
#ifdef RESULT
    int is_legal = 0;
    printf("required: %s = %s\n", NAME, REQUIRED);
    for (size_t at = 0; at < sizeof LEGAL / sizeof *LEGAL; at++) {
        uint64_t mask = LEGAL[at].mask, low = LEGAL[at].low, high = LEGAL[at].high;
        is_legal |= low <= (RESULT & mask) && (RESULT & mask) <= high;
        if (sizeof LEGAL == sizeof *LEGAL && low == high && mask == MASK) continue;
        printf("legal:    0x%0*" PRIx64, DIGITS, low);
        if (low != high) printf(" to 0x%0*" PRIx64, DIGITS, high);
        if (mask != MASK) printf(", with any bits of 0x%0*" PRIx64, DIGITS, MASK & ~mask);
        puts("");
    }
    printf("obtained: %s = 0x%0*" PRIx64 "\n%s\n", NAME, DIGITS, RESULT, is_legal ? "PASS" : "FAIL");
    return is_legal ? MENDED : BUG;
#else
    puts("PASS: the module compiled and ran");
    return MENDED;
#endif
}
