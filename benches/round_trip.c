// Two processes pass one byte to and fro on a socket pair. It prints the round trips in a second.
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUND_TRIPS = 100000 };

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(void) {
    int ends[2];
    char byte = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return 1;
    pid_t child = fork();
    if (child < 0) return 1;
    if (child == 0) {
        close(ends[0]);
        while (read(ends[1], &byte, 1) == 1 && write(ends[1], &byte, 1) == 1) continue;
        return 0;
    }
    close(ends[1]);
    double start_s = now_s();
    for (int i = 0; i < ROUND_TRIPS; i++) {
        if (write(ends[0], &byte, 1) != 1 || read(ends[0], &byte, 1) != 1) return 1;
    }
    printf("%.0f\n", ROUND_TRIPS / (now_s() - start_s));
    close(ends[0]);
    return waitpid(child, NULL, 0) != child;
}
