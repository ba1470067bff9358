/* The part of ADBC 1.1's binary interface that the driver uses, under ADBC's own names. */
#pragma once

#include "api/include/soliton.h"

typedef uint8_t AdbcStatusCode;

enum {
    ADBC_STATUS_OK = 0,
    ADBC_STATUS_NOT_IMPLEMENTED = 2,
    ADBC_STATUS_NOT_FOUND = 3,
    ADBC_STATUS_ALREADY_EXISTS = 4,
    ADBC_STATUS_INVALID_ARGUMENT = 5,
    ADBC_STATUS_INVALID_STATE = 6,
    ADBC_STATUS_INVALID_DATA = 7,
    ADBC_STATUS_INTERNAL = 9,
    ADBC_STATUS_IO = 10,
    ADBC_STATUS_CANCELLED = 11,
    ADBC_STATUS_TIMEOUT = 12,
};

enum { ADBC_VERSION_1_0_0 = 1000000, ADBC_VERSION_1_1_0 = 1001000 };
enum { ADBC_OBJECT_DEPTH_ALL, ADBC_OBJECT_DEPTH_CATALOGS, ADBC_OBJECT_DEPTH_DB_SCHEMAS, ADBC_OBJECT_DEPTH_TABLES };

/* ADBC 1.1 adds members, which a driver may leave alone. */
typedef struct AdbcError {
    char *message;
    int32_t vendor_code;
    char sqlstate[5];
    void (*release)(struct AdbcError *error);
} AdbcError;

/* AdbcDatabase, AdbcConnection and AdbcStatement all have this layout. */
typedef struct AdbcHandle {
    void *private_data;
    struct AdbcDriver *private_driver;
} AdbcHandle;

typedef AdbcStatusCode AdbcAction(AdbcHandle *handle, AdbcError *error);
typedef AdbcStatusCode AdbcPairing(AdbcHandle *first, AdbcHandle *second, AdbcError *error);
typedef AdbcStatusCode AdbcSetter(AdbcHandle *handle, const char *key, const char *value, AdbcError *error);
typedef AdbcStatusCode AdbcGetter(AdbcHandle *handle, const char *key, char *value, size_t *length, AdbcError *error);
typedef AdbcStatusCode AdbcStreamer(AdbcHandle *handle, struct ArrowArrayStream *stream, AdbcError *error);
/* A call that we lack. It stays NULL, and the driver manager then answers that it is not implemented. */
typedef void AdbcAbsent(void);

typedef struct AdbcDriver {
    void *private_data;
    void *private_manager;
    AdbcStatusCode (*release)(struct AdbcDriver *driver, AdbcError *error);

    AdbcAction *DatabaseInit, *DatabaseNew;
    AdbcSetter *DatabaseSetOption;
    AdbcAction *DatabaseRelease;

    AdbcAction *ConnectionCommit;
    AdbcStatusCode (*ConnectionGetInfo)(AdbcHandle *, const uint32_t *codes, size_t count, struct ArrowArrayStream *,
                                        AdbcError *);
    AdbcStatusCode (*ConnectionGetObjects)(AdbcHandle *, int depth, const char *catalog, const char *schema,
                                           const char *table, const char **types, const char *column,
                                           struct ArrowArrayStream *, AdbcError *);
    AdbcStatusCode (*ConnectionGetTableSchema)(AdbcHandle *, const char *catalog, const char *schema, const char *table,
                                               struct ArrowSchema *, AdbcError *);
    AdbcStreamer *ConnectionGetTableTypes;
    AdbcPairing *ConnectionInit;
    AdbcAction *ConnectionNew;
    AdbcSetter *ConnectionSetOption;
    AdbcAbsent *ConnectionReadPartition;
    AdbcAction *ConnectionRelease, *ConnectionRollback;

    AdbcStatusCode (*StatementBind)(AdbcHandle *, struct ArrowArray *, struct ArrowSchema *, AdbcError *);
    AdbcStreamer *StatementBindStream;
    AdbcStatusCode (*StatementExecuteQuery)(AdbcHandle *, struct ArrowArrayStream *, int64_t *rows_affected,
                                            AdbcError *);
    AdbcAbsent *StatementExecutePartitions, *StatementGetParameterSchema;
    AdbcPairing *StatementNew;
    AdbcAction *StatementPrepare, *StatementRelease;
    AdbcSetter *StatementSetOption;
    AdbcStatusCode (*StatementSetSqlQuery)(AdbcHandle *, const char *sql, AdbcError *);
    AdbcAbsent *StatementSetSubstraitPlan;

    /* Since ADBC 1.1. */
    AdbcAbsent *ErrorGetDetailCount, *ErrorGetDetail, *ErrorFromArrayStream;
    AdbcGetter *DatabaseGetOption;
    AdbcAbsent *DatabaseGetOptionBytes, *DatabaseGetOptionDouble, *DatabaseGetOptionInt;
    AdbcAbsent *DatabaseSetOptionBytes, *DatabaseSetOptionDouble;
    AdbcStatusCode (*DatabaseSetOptionInt)(AdbcHandle *, const char *key, int64_t value, AdbcError *);

    AdbcAction *ConnectionCancel;
    AdbcGetter *ConnectionGetOption;
    AdbcAbsent *ConnectionGetOptionBytes, *ConnectionGetOptionDouble, *ConnectionGetOptionInt;
    AdbcAbsent *ConnectionGetStatistics, *ConnectionGetStatisticNames;
    AdbcAbsent *ConnectionSetOptionBytes, *ConnectionSetOptionDouble;
    AdbcStatusCode (*ConnectionSetOptionInt)(AdbcHandle *, const char *key, int64_t value, AdbcError *);

    AdbcAction *StatementCancel;
    AdbcStatusCode (*StatementExecuteSchema)(AdbcHandle *, struct ArrowSchema *, AdbcError *);
    AdbcAbsent *StatementGetOption, *StatementGetOptionBytes;
    AdbcStatusCode (*StatementGetOptionDouble)(AdbcHandle *, const char *key, double *value, AdbcError *);
    AdbcAbsent *StatementGetOptionInt, *StatementSetOptionBytes, *StatementSetOptionDouble, *StatementSetOptionInt;
} AdbcDriver;

/* The driver manager looks for the first, by the library's name, and then for the second. */
SOLITON_API AdbcStatusCode AdbcSolitonInit(int version, void *driver, AdbcError *error);
SOLITON_API AdbcStatusCode AdbcDriverInit(int version, void *driver, AdbcError *error);
