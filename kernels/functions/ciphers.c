/* AES, laid out as Spark lays it out: the initialization vector, the cipher text, and for GCM the tag. */
#include "kernels/functions/families.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/text.h"

#include <errno.h>
#include <nettle/aes.h>
#include <nettle/cbc.h>
#include <nettle/gcm.h>
#include <nettle/memops.h>
#include <nettle/nettle-meta.h>
#include <sys/random.h>

typedef enum Mode { ECB, CBC, GCM } Mode;

typedef struct Cipher {
    Mode mode;
    const struct nettle_cipher *aes;
    struct aes256_ctx schedule; /* the largest */
    size_t iv_size;
    uint8_t iv[AES_BLOCK_SIZE];
    SolSpan associated;
} Cipher;

static const uint8_t *bytes_of(const SolValue *value) { return (const uint8_t *)sol_span(value).data; }
static bool is_named(const SolValue *value, const char *names) {
    return sol_scanner_is(sol_scanner_of(&value->string), names);
}

/* From the arguments input, key, mode and padding; the last one is the associated data. Gives NULL on failure. */
static SolValue prepare(SolCall *call, const SolValue *args, bool decrypts, Cipher *cipher) {
    static const size_t iv_sizes[] = {[ECB] = 0, [CBC] = AES_BLOCK_SIZE, [GCM] = GCM_IV_SIZE};
    uint32_t key_size = args[1].string.length;
    if (key_size != AES128_KEY_SIZE && key_size != AES192_KEY_SIZE && key_size != AES256_KEY_SIZE)
        return sol_fail(call, "INVALID_PARAMETER_VALUE.AES_KEY_LENGTH", "An AES key has 16, 24 or 32 bytes, not %u.",
                        key_size);
    Mode mode = is_named(&args[2], "gcm") ? GCM : is_named(&args[2], "cbc") ? CBC : ECB;
    if (!is_named(&args[2], "ecb cbc gcm") || !is_named(&args[3], mode == GCM ? "none default" : "pkcs default"))
        return sol_fail(call, "UNSUPPORTED_FEATURE.AES_MODE", "AES-%.*s with the padding %.*s is not supported.",
                        SOL_SPAN_ARGS(sol_span(&args[2])), SOL_SPAN_ARGS(sol_span(&args[3])));
    *cipher = (Cipher){mode, .iv_size = iv_sizes[mode], .associated = sol_span(&args[call->arg_count - 1])};
    if (cipher->associated.length && mode != GCM)
        return sol_fail(call, "UNSUPPORTED_FEATURE.AES_MODE_AAD", "Only GCM takes associated data.");
    cipher->aes = key_size == AES128_KEY_SIZE   ? &nettle_aes128
                  : key_size == AES192_KEY_SIZE ? &nettle_aes192
                                                : &nettle_aes256;
    (decrypts && mode != GCM ? cipher->aes->set_decrypt_key : cipher->aes->set_encrypt_key)(&cipher->schedule,
                                                                                            bytes_of(&args[1]));
    return args[0];
}

static void run_gcm(const Cipher *cipher, bool decrypts, const uint8_t *source, size_t length, uint8_t *target,
                    uint8_t *tag) {
    struct gcm_key key;
    struct gcm_ctx state;
    gcm_set_key(&key, &cipher->schedule, cipher->aes->encrypt);
    gcm_set_iv(&state, &key, cipher->iv_size, cipher->iv);
    gcm_update(&state, &key, cipher->associated.length, (const uint8_t *)cipher->associated.data);
    (decrypts ? gcm_decrypt : gcm_encrypt)(&state, &key, &cipher->schedule, cipher->aes->encrypt, length, target,
                                           source);
    gcm_digest(&state, &key, &cipher->schedule, cipher->aes->encrypt, GCM_DIGEST_SIZE, tag);
}

static SolValue aes_encrypt_value(SolCall *call, const SolValue *args) {
    Cipher cipher;
    prepare(call, args, false, &cipher);
    size_t given = args[4].string.length;
    if (given && given != cipher.iv_size)
        return sol_fail(
            call, cipher.mode == ECB ? "UNSUPPORTED_FEATURE.AES_MODE_IV" : "INVALID_PARAMETER_VALUE.AES_IV_LENGTH",
            "This mode takes an initialization vector of %zu bytes, not %zu.", cipher.iv_size, given);
    memcpy(cipher.iv, bytes_of(&args[4]), given);
    if (given < cipher.iv_size && getentropy(cipher.iv, cipher.iv_size))
        sol_raise_errno(errno, "Cannot draw an initialization vector");
    size_t length = args[0].string.length;
    size_t extra = cipher.mode == GCM ? GCM_DIGEST_SIZE : AES_BLOCK_SIZE - length % AES_BLOCK_SIZE;
    char *result = sol_string_buffer(call, cipher.iv_size + length + extra);
    uint8_t *text = mempcpy(result, cipher.iv, cipher.iv_size);
    memset(mempcpy(text, bytes_of(args), length), (int)extra, extra);
    if (cipher.mode == GCM)
        run_gcm(&cipher, false, text, length, text, text + length);
    else if (cipher.mode == CBC)
        cbc_encrypt(&cipher.schedule, cipher.aes->encrypt, AES_BLOCK_SIZE, cipher.iv, length + extra, text, text);
    else
        cipher.aes->encrypt(&cipher.schedule, length + extra, text, text);
    return sol_string_value(result, cipher.iv_size + length + extra);
}

/* With a given initialization vector, or in ECB, the result depends on the arguments alone. */
static void bind_encrypt(SolBinding *binding) {
    static const SolFunction repeatable = {.body = aes_encrypt_value};
    const SolValue *mode = sol_bind_known(binding, 2);
    const SolValue *iv = sol_bind_known(binding, 4);
    if ((mode && is_named(mode, "ecb")) || (iv && iv->string.length))
        binding->function = &repeatable;
}

/* Returns false if the tag or the padding is wrong. */
static bool decrypt(Cipher *cipher, const uint8_t *source, size_t *length, uint8_t *target) {
    if (cipher->mode == GCM) {
        uint8_t tag[GCM_DIGEST_SIZE];
        *length -= sizeof tag;
        run_gcm(cipher, true, source, *length, target, tag);
        return memeql_sec(tag, source + *length, sizeof tag);
    }
    if (*length % AES_BLOCK_SIZE)
        return false;
    if (cipher->mode == CBC)
        cbc_decrypt(&cipher->schedule, cipher->aes->decrypt, AES_BLOCK_SIZE, cipher->iv, *length, target, source);
    else
        cipher->aes->decrypt(&cipher->schedule, *length, target, source);
    uint8_t padding = target[*length - 1];
    bool is_sound = padding >= 1 && padding <= AES_BLOCK_SIZE;
    for (size_t i = 0; is_sound && i < padding; i++)
        is_sound = target[--*length] == padding;
    return is_sound;
}

static SolValue aes_decrypt_value(SolCall *call, const SolValue *args) {
    Cipher cipher;
    if (prepare(call, args, true, &cipher).is_null)
        return SOL_NULL_VALUE;
    if (args->string.length >= cipher.iv_size + AES_BLOCK_SIZE) {
        size_t length = args->string.length - cipher.iv_size;
        char *text = sol_string_buffer(call, length);
        memcpy(cipher.iv, bytes_of(args), cipher.iv_size);
        if (decrypt(&cipher, bytes_of(args) + cipher.iv_size, &length, (uint8_t *)text))
            return sol_string_value(text, length);
    }
    return sol_fail(call, "INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR",
                    "The input cannot be decrypted with this key and mode.");
}

#define PARAMETERS "binary, binary, string='GCM', string='DEFAULT', binary=''"

static const SolFunction functions[] = {
    {"aes_encrypt", PARAMETERS ", binary='' -> binary", aes_encrypt_value, .bind = bind_encrypt,
     .flags = SOL_RAISES | SOL_VOLATILE},
    {"aes_decrypt", PARAMETERS " -> binary", aes_decrypt_value, .flags = SOL_RAISES},
    {"try_aes_decrypt", PARAMETERS " -> binary", aes_decrypt_value, .flags = SOL_TRY},
};

const SolFamily sol_cipher_family = SOL_FAMILY("Encryption", functions);
