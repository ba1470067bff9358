/* The ADBC driver's entry point, and its errors. */
#include "api/adbc/driver.h"

#include <stdio.h>
#include <stdlib.h>

static AdbcStatusCode status_of(const char *error_class) {
    static const struct {
        const char *part;
        AdbcStatusCode status;
    } statuses[] = {
        {SOL_CANCELLED, ADBC_STATUS_CANCELLED},
        {SOL_TIMED_OUT, ADBC_STATUS_TIMEOUT},
        {SOL_IO_ERROR, ADBC_STATUS_IO},
        {SOL_INTERNAL_ERROR, ADBC_STATUS_INTERNAL},
        {SOL_OUT_OF_MEMORY, ADBC_STATUS_INTERNAL},
        {SOL_UNSUPPORTED, ADBC_STATUS_NOT_IMPLEMENTED},
        {SOL_INVALID_STATE, ADBC_STATUS_INVALID_STATE},
        {"NOT_FOUND", ADBC_STATUS_NOT_FOUND},
        {"ALREADY_EXISTS", ADBC_STATUS_ALREADY_EXISTS},
        {"OVERFLOW", ADBC_STATUS_INVALID_DATA},
        {"BY_ZERO", ADBC_STATUS_INVALID_DATA},
        {"CAST_INVALID", ADBC_STATUS_INVALID_DATA},
        {"OUT_OF_RANGE", ADBC_STATUS_INVALID_DATA},
    };
    for (size_t i = 0; i < SOL_COUNT_OF(statuses); i++)
        if (strstr(error_class, statuses[i].part))
            return statuses[i].status;
    return ADBC_STATUS_INVALID_ARGUMENT;
}

static void release_error(AdbcError *error) {
    free(error->message);
    error->message = NULL;
    error->release = NULL;
}

typedef struct Invocation {
    void (*body)(SolAdbcCall *call);
    SolAdbcCall call;
} Invocation;

static void invoke(void *argument) {
    Invocation *invocation = argument;
    sol_require(invocation->call.handle, "handle");
    invocation->call.scratch = sol_free_arena_create();
    invocation->body(&invocation->call);
}

AdbcStatusCode sol_adbc_call(void (*body)(SolAdbcCall *call), SolAdbcCall call, AdbcError *error) {
    Invocation invocation = {body, call};
    SolError raised;
    bool succeeded = sol_try(invoke, &invocation, &raised);
    sol_free_arena_destroy(invocation.call.scratch);
    if (succeeded)
        return ADBC_STATUS_OK;
    if (error) {
        if (error->release)
            error->release(error);
        if (asprintf(&error->message, "[%s] %s", raised.error_class, raised.message) < 0)
            error->message = NULL;
        error->release = release_error;
    }
    return status_of(raised.error_class);
}

void *sol_adbc_state(const AdbcHandle *handle) {
    if (!handle || !handle->private_data)
        sol_raise(SOL_INVALID_STATE, "The handle was never made, or has been released.");
    return handle->private_data;
}

void sol_adbc_check_namespace(const char *catalog, const char *schema) {
    if (catalog && *catalog && !sol_name_equal(catalog, SOL_ADBC_CATALOG))
        sol_raise("CATALOG_NOT_FOUND", "The only catalog is `%s`, not `%s`.", SOL_ADBC_CATALOG, catalog);
    if (schema && *schema && !sol_name_equal(schema, SOL_ADBC_SCHEMA))
        sol_raise("SCHEMA_NOT_FOUND", "The only schema is `%s`, not `%s`.", SOL_ADBC_SCHEMA, schema);
}

static AdbcStatusCode release_driver(SOL_UNUSED AdbcDriver *driver, SOL_UNUSED AdbcError *error) {
    return ADBC_STATUS_OK;
}

static AdbcStatusCode fill_driver(int version, void *driver) {
    if (version != ADBC_VERSION_1_0_0 && version != ADBC_VERSION_1_1_0)
        return ADBC_STATUS_NOT_IMPLEMENTED;
    if (!driver)
        return ADBC_STATUS_INVALID_ARGUMENT;
    AdbcDriver calls = {.release = release_driver};
    sol_adbc_add_connection_calls(&calls);
    sol_adbc_add_metadata_calls(&calls);
    sol_adbc_add_statement_calls(&calls);
    memcpy(driver, &calls, version == ADBC_VERSION_1_0_0 ? offsetof(AdbcDriver, ErrorGetDetailCount) : sizeof calls);
    return ADBC_STATUS_OK;
}

AdbcStatusCode AdbcSolitonInit(int version, void *driver, SOL_UNUSED AdbcError *error) {
    return fill_driver(version, driver);
}

AdbcStatusCode AdbcDriverInit(int version, void *driver, SOL_UNUSED AdbcError *error) {
    return fill_driver(version, driver);
}
