/* Loads each library that is named, and calls them all in turn from threads that are older than they are. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { kMostLibraries = 16, kThreads = 2 };

static int64_t (*churns[kMostLibraries])(int32_t, double);
static pthread_barrier_t loaded;

/* Each library counts the calls that it has had from this thread. */
static void* work(void* failure) {
    pthread_barrier_wait(&loaded);
    for (int round = 1; round <= 2; round++)
        for (int index = 0; churns[index]; index++)
            if (churns[index](1000, 2) != 2000 + 999 + round) return failure;
    return 0;
}

int main(int count, char** paths) {
    pthread_t threads[kThreads];
    pthread_barrier_init(&loaded, 0, kThreads + 1);
    for (int index = 0; index < kThreads; index++) pthread_create(&threads[index], 0, work, &loaded);
    for (int index = 1; index < count; index++) {
        void* library = dlopen(paths[index], RTLD_NOW | RTLD_GLOBAL);
        if (!library) return puts(dlerror()), 1;
        churns[index - 1] = dlsym(library, "churn");
        dlclose(library); /* it must stay */
    }
    pthread_barrier_wait(&loaded);
    for (int index = 0; index < kThreads; index++) {
        void* failure;
        pthread_join(threads[index], &failure);
        if (failure) return 1;
    }
    puts("all is well");
}
