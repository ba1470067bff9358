/* A connection's state. Scripts count references to it, so it lasts until the host and they have all let go. */
#pragma once

#include "api/call.h"
#include "api/history.h"
#include "api/objects.h"

struct soliton_connection {
    atomic_size_t references;
    SolArena *arena;   /* holds this struct, outside the memory limit */
    SolMemory *memory; /* the root scope of statements and objects, under the limit */

    /* Held while a statement is planned or a command runs. */
    SolMutex turn;
    SolSettings settings;
    SolObjects objects;

    /* Held only for moments. */
    SolMutex mutex;
    soliton_script *scripts; /* the open ones */
    uint64_t last_script_id;
    SolHistory history;
};

void sol_connection_retain(soliton_connection *connection);
void sol_connection_release(soliton_connection *connection);

/* Makes `settings` the connection's. The caller has the turn. */
void sol_connection_configure(soliton_connection *connection, const SolSettings *settings);

/* Runs `body` for the host, with an arena that lasts for the call. */
typedef void SolConnectionCall(soliton_connection *connection, SolArena *scratch, void *argument);
soliton_status sol_connection_call(soliton_connection *connection, SolConnectionCall *body, void *argument,
                                   soliton_error *error);

/* An object for the host to register. It dies with `scratch` unless it is published. */
SolObject *sol_connection_new_object(soliton_connection *connection, SolArena *scratch, SolObjectKind kind,
                                     const char *name);
/* Takes the turn. */
void sol_connection_publish(soliton_connection *connection, SolObject *object);
