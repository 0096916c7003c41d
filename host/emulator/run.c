#include "emulator/run.h"

#include "base/error.h"
#include "emulator/debugger.h"
#include "emulator/logs.h"
#include "image/vectors.h"
#include "process/process.h"
#include "profile/profile.h"
#include "transport/layout.h"
#include "transport/runs.h"

enum { STATUS_HUNG = 124, STATUS_FAULT = 128 + 3 };

static bool check_request(const struct run_request *request, const struct image *image,
                          GError **error)
{
    const struct board *board = request->qemu.board;
    if (image->header.e_machine != board->family->machine ||
        image->header.e_ident[EI_CLASS] != ELFCLASS32)
        return fail(
            error,
            "%s: it is not firmware for the %s of %s; give the ELF file that was linked for it",
            image->path, board->cpu, board->name);
    /* With more arguments, QEMU may be loading a bootloader. */
    struct vectors vectors;
    if (!request->qemu.arguments && vectors_find(image, &vectors) && vectors.address &&
        vectors.address != board->flash && !image_bytes_at(image, board->flash, 8) &&
        !image_bytes_at(image, 0, 8))
        return fail(error,
                    "%s: its vector table is at 0x%08x, but %s boots from 0x%08x; choose the board "
                    "that it was linked for, or load its bootloader with --qemu-arg",
                    image->path, vectors.address, board->name, board->flash);
    return true;
}

static bool save_dumps(const struct run_request *request, const struct image *image,
                       const char *log, const GPtrArray *last, GError **error)
{
    if (profile_save_log(request->output, image, log, last, error))
        return true;
    if (!error)
        return false;
    g_autoptr(GString) message = g_string_new((*error)->message);
    g_string_replace(message, log, "the firmware's output", 0);
    g_clear_error(error);
    return fail(error, "%s: %s", request->elf, message->str);
}

/* Says why a run that QEMU itself ended has failed. Returns the status for it. */
static int explain_end(const struct run_request *request, const struct qemu *qemu)
{
    if (qemu->locked_up) {
        notice("%s: the core locked up, on a fault inside the fault handler or at reset; check "
               "that the firmware was built for the %s and the memory of %s",
               request->elf, request->qemu.board->cpu, request->qemu.board->name);
        return STATUS_FAULT;
    }
    if (qemu->status && qemu->complained)
        notice("%s: QEMU failed with status %d; its message is above", request->elf, qemu->status);
    else if (qemu->status)
        notice("%s: the firmware exited with status %d%s", request->elf, qemu->status,
               qemu->status == STATUS_FAULT ? ", which the boards' startup gives for a HardFault"
                                            : "");
    return qemu->status;
}

/* The same for a run that had to be stopped. */
static int explain_stop(const struct run_request *request, const struct stop *stop)
{
    const char *place = stop->place ? stop->place : "at an unknown address";
    if (stop->in_fault) {
        notice("%s: the firmware has faulted, and its handler is %s", request->elf, place);
        return STATUS_FAULT;
    }
    if (request->endless || scratch_interrupted())
        return 0;
    notice("%s: after %g s the firmware has not exited, and is %s; if that is no hang, raise "
           "--timeout, or use --duration for firmware that never exits",
           request->elf, request->seconds, place);
    return STATUS_HUNG;
}

/* What the firmware sent comes first: it may hold traces, and the counts from before a reset. */
static bool save(const struct run_request *request, const struct image *image, const char *log,
                 const struct stop *stop, GError **error)
{
    g_autoptr(GPtrArray) last = NULL;
    if (stop->run && stop->run->word_count) {
        last = g_ptr_array_new();
        g_ptr_array_add(last, stop->run);
    }
    if (log && save_dumps(request, image, log, last, last ? NULL : error))
        return true;
    if (last) {
        if (log)
            notice(
                "%s: its dumps are incomplete, so the profile has the counters as they last stood",
                request->elf);
        return profile_save(request->output, image, last, error);
    }
    return !log &&
           fail(error,
                "%s: the firmware sent no dump, so no profile was saved; call bareprof_init with a "
                "sink, and bareprof_dump before it exits",
                request->elf);
}

int run_firmware(const struct run_request *request, GError **error)
{
    g_autoptr(image_t) image = image_open(request->elf, error);
    g_autofree struct layout *layout =
        image && check_request(request, image, error) ? layout_read(image, error) : NULL;
    g_autoptr(scratch_t) scratch = layout ? scratch_create(error) : NULL;
    if (!scratch)
        return 1;
    struct qemu_options options = request->qemu;
    options.halted = image->header.e_machine == EM_ARM && !image_symbol(image, "bareprof_dump");
    g_autoptr(qemu_t) qemu = qemu_start(image, &options, scratch, error);
    if (!qemu)
        return 1;

    g_auto(stop_t) stop = {0};
    g_autoptr(GError) unread = NULL;
    bool ended = options.halted ? debugger_watch(qemu, request->seconds, image, layout, &stop)
                                : qemu_watch(qemu, request->seconds);
    if (!ended)
        debugger_halt(qemu, image, layout, &stop, &unread);
    qemu_stop(qemu);
    int status = ended ? explain_end(request, qemu) : explain_stop(request, &stop);
    if (unread)
        notice("%s: cannot read the counters: %s", request->elf, unread->message);

    g_autofree char *joined = g_build_filename(scratch, "joined", NULL);
    const char *log = NULL;
    bool saved = logs_join(qemu->semihosted, qemu->console, joined, &log, error) &&
                 save(request, image, log, &stop, error);
    if (saved && (status || scratch_interrupted()))
        notice("the profile is in %s; it goes up to there, or to the last dump if there was one",
               request->output);
    return status;
}
