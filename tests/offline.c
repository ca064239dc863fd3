/* Preloaded, it notes in $NETWORK_ATTEMPTS, and refuses, every look-up and every use of an IP
 * address, whether Python or a native library asks. */
#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

static void note(const char *what) {
    FILE *file = fopen(getenv("NETWORK_ATTEMPTS"), "a");
    if (file) fprintf(file, "%s\n", what ? what : "?"), fclose(file);
}

static int refused(const struct sockaddr *to) {
    if (!to || (to->sa_family != AF_INET && to->sa_family != AF_INET6)) return 0;
    note("an address");
    errno = ENETUNREACH;
    return 1;
}

int connect(int fd, const struct sockaddr *to, socklen_t size) {
    int (*real)(int, const struct sockaddr *, socklen_t) = dlsym(RTLD_NEXT, "connect");
    return refused(to) ? -1 : real(fd, to, size);
}

ssize_t sendto(int fd, const void *data, size_t count, int flags, const struct sockaddr *to,
               socklen_t size) {
    ssize_t (*real)(int, const void *, size_t, int, const struct sockaddr *, socklen_t) =
        dlsym(RTLD_NEXT, "sendto");
    return refused(to) ? -1 : real(fd, data, count, flags, to, size);
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **found) {
    note(name);
    return EAI_FAIL;
}
