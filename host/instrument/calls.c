/* The file's call graph: who is called, who always comes back, and who is only called here. */
#include "instrument/function.h"

bool is_arithmetic_helper(const char *name)
{
    static GRegex *helpers;
    if (!helpers)
        helpers = g_regex_new("^__(aeabi_(c?[df]r?(add|sub|mul|div|cmp..|neg)|(u?[il]|[dfh])2\\w+|"
                              "u?[il](div|divmod|cmp)|lmul|l[la]s[lr]|read_tp)|"
                              "[a-z]+[sdt][ifc][234])$",
                              G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_match(helpers, name, 0, NULL);
}

static bool defines(struct unit *unit, const char *name)
{
    return source_symbol(unit->source, name, strlen(name))->line != NONE;
}

/* Library routines that neither dump, block, throw nor call back. */
static bool library_returns(struct unit *unit, const char *name)
{
    static GRegex *known;
    if (strstr(name, "div") && (defines(unit, "__aeabi_idiv0") || defines(unit, "__aeabi_ldiv0")))
        return false; /* the program's own handler of division by zero */
    if (!known)
        known = g_regex_new(
            "^(__aeabi_mem\\w+|__errno|"
            "mem(cpy|move|set|cmp|r?chr)|"
            "str(n?len|n?(case)?cmp|[nl]?cpy|[nl]?cat|r?chr|str|c?spn|pbrk)|"
            "stpn?cpy|strtou?ll?|ato(i|ll?)|to(low|upp)er|l?l?abs|"
            "(a?(sin|cos|tan)h?|atan2|exp2?|log(2|10)?|pow|sqrt|cbrt|hypot|floor|ceil|trunc|"
            "l?round|fmod|fabs|ldexp|frexp|scalbn|fmin|fmax|copysign)f?)$",
            G_REGEX_OPTIMIZE, 0, NULL);
    return is_arithmetic_helper(name) || g_regex_match(known, name, 0, NULL);
}

/* Helpers that take or keep more registers than the calling convention says. */
static bool has_own_convention(const char *name)
{
    static const char *const prefixes[] = {"OUTLINED_FUNCTION", "__aeabi_read_tp", "__aeabi_cd",
                                           "__aeabi_cf",        "__gnu_",          "__chkstk",
                                           "_call_via_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    return false;
}

static bool library_never_returns(const char *name)
{
    static const char *const names[] = {"abort",
                                        "exit",
                                        "_exit",
                                        "_Exit",
                                        "longjmp",
                                        "__assert_func",
                                        "__stack_chk_fail",
                                        "__cxa_throw",
                                        "__cxa_rethrow",
                                        "__cxa_end_cleanup",
                                        "_Unwind_Resume",
                                        NULL};
    return g_strv_contains(names, name);
}

/* NULL if it is not in this file. */
static struct function *function_named(struct unit *unit, const struct symbol *symbol, bool *weak)
{
    *weak = symbol->weak;
    for (int depth = 0; symbol->alias_of && depth < 16; depth++) {
        symbol = symbol->alias_of;
        *weak |= symbol->weak;
    }
    return symbol->span == NONE ? NULL : &unit->functions[symbol->span];
}

static void link_call(struct unit *unit, struct instruction *call)
{
    struct symbol *symbol = source_symbol(unit->source, call->symbol, strlen(call->symbol));
    symbol->understood++;
    bool weak = false;
    struct function *callee = function_named(unit, symbol, &weak);
    if (callee && weak && !callee->span->comdat)
        callee = NULL; /* the linker may choose another */
    call->unconventional = has_own_convention(call->symbol) || (callee && callee->skipped);
    call->fatal = !callee && call->condition == COND_ALWAYS && library_never_returns(call->symbol);
    call->callee = callee && !callee->skipped ? callee : NULL;
    call->binds = call->callee && !symbol->global && !callee->span->symbol->global;
}

/* A long call loads its callee's address. GCC may still keep values in the registers that a
 * function of this file leaves alone, and helpers have their own results. Returns whether the
 * instruction loads such an address. */
static bool loads_callee(struct unit *unit, const struct instruction *at)
{
    const char *name = at->literal ? at->literal->text : at->text ? strchr(at->text, ':') : NULL;
    bool found = false;
    for (size_t length = 0; name && (name = next_identifier(name, &length)); name += length) {
        bool weak = false;
        const struct symbol *symbol = source_symbol(unit->source, name, length);
        found |= has_own_convention(symbol->name) || g_str_has_suffix(symbol->name, "ldivmod");
        struct function *callee = function_named(unit, symbol, &weak);
        if (callee && !weak) {
            callee->needed = ARGUMENTS;
            found = true;
        }
    }
    return found;
}

static void link_long_calls(struct function *function)
{
    bool indirect = false, long_calls = false;
    FOR_EACH_INSTRUCTION (at, function)
        indirect |= (at->flow == FLOW_CALL || at->flow == FLOW_JUMP) && !at->symbol;
    FOR_EACH_INSTRUCTION (at, function)
        long_calls |= indirect && loads_callee(function->unit, at);
    FOR_EACH_INSTRUCTION (at, function)
        if ((at->flow == FLOW_CALL || at->flow == FLOW_JUMP) && !at->symbol)
            at->unconventional = long_calls;
}

/* Until analyse_calls every call is taken to return. */
void link_calls(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit) {
        function->unconventional = has_own_convention(function->name);
        FOR_EACH_INSTRUCTION (at, function) {
            if (is_call(at) && at->symbol)
                link_call(unit, at);
            at->returns = true;
        }
        link_long_calls(function);
    }
    FOR_EACH_FUNCTION (function, unit) {
        const struct symbol *symbol = function->span->symbol;
        function->only_called =
            !symbol->global && symbol->references == symbol->understood && symbol->references > 0;
    }
}

static void summarise(struct function *function)
{
    function->returns = true;
    function->never_returns = !function->span->symbol->weak;
    FOR_EACH_INSTRUCTION (at, function) {
        if (is_call(at))
            at->returns = at->callee || (at->symbol && library_returns(function->unit, at->symbol));
        else
            at->returns =
                at->flow != FLOW_JUMP && at->flow != FLOW_TRAP && at->flow != FLOW_UNKNOWN;
        function->returns &= at->returns && !at->endless;
        function->never_returns &= at->flow != FLOW_RETURN && at->flow != FLOW_TAIL &&
                                   at->flow != FLOW_JUMP && at->flow != FLOW_UNKNOWN;
        if (at->text && at->writes != EVERYTHING)
            function->writes |= at->kills;
        if (is_call(at) && !at->callee && !at->unconventional)
            function->writes |= CALLER_SAVED;
        if (g_str_equal(at->mnemonic, "push"))
            function->unit->target.borrowable |=
                at->uses & CALLEE_SAVED & ~function->unit->target.reserved;
    }
}

/* Passes what is known of a function on to its callers, until nothing changes. */
static void propagate(struct unit *unit)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    FOR_EACH_FUNCTION (function, unit)
        g_ptr_array_add(work, function);
    while (work->len > 0) {
        const struct function *callee = g_ptr_array_steal_index(work, work->len - 1);
        for (uint32_t i = 0; i < callee->callers->len; i++) {
            const struct call *call = &g_array_index(callee->callers, struct call, i);
            struct function *caller = call->caller;
            regs_t writes = caller->writes | (callee->writes & CALLER_SAVED);
            call->instruction->returns = callee->returns;
            if (writes != caller->writes || (caller->returns && !callee->returns))
                g_ptr_array_add(work, caller);
            caller->writes = writes;
            caller->returns &= callee->returns;
        }
    }
}

void analyse_calls(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit)
        function->callers = unit_array(unit, sizeof(struct call));
    FOR_EACH_FUNCTION (function, unit) {
        summarise(function);
        FOR_EACH_INSTRUCTION (at, function) {
            struct call call = {function, at};
            if (at->callee)
                g_array_append_val(at->callee->callers, call);
        }
    }
    propagate(unit);
}
