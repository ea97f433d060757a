/* replace - two ways to begin a function that takes the place of another. */
#ifndef TESTS_SIMULATION_RIG_REPLACE_H
#define TESTS_SIMULATION_RIG_REPLACE_H

/* For ferry's own calls, if the makefile lists the name. The original is then real_NAME. */
#define WRAP(result, name, ...)                                  \
    result real_##name(__VA_ARGS__) __asm__("__real_" #name);    \
    result wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    result wrapped_##name(__VA_ARGS__)

/* For a shared library's function, whoever calls it. */
#define REPLACE(result, name, ...)                       \
    result simulated_##name(__VA_ARGS__) __asm__(#name); \
    result simulated_##name(__VA_ARGS__)

#endif
