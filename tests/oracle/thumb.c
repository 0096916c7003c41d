#include "thumb.h"

#include <stddef.h>

struct form {
    uint32_t mask, value;
    enum flow flow;
    uint8_t cycles[2];
    uint16_t register_list; /* each of these bits that is set adds a cycle */
};

/* The first match wins. */
static const struct form narrow[] = {
    {0xFF80, 0x4780, FLOW_CALL, {1, 1}, 0},         /* blx */
    {0xFF80, 0x4700, FLOW_INDIRECT, {1, 1}, 0},     /* bx */
    {0xFD87, 0x4487, FLOW_INDIRECT, {1, 1}, 0},     /* add pc, mov pc */
    {0xFF00, 0xBD00, FLOW_INDIRECT, {2, 1}, 0x1FF}, /* pop with pc */
    {0xF600, 0xB400, FLOW_NONE, {1, 1}, 0x1FF},     /* push, pop */
    {0xF000, 0xC000, FLOW_NONE, {1, 1}, 0xFF},      /* ldm, stm */
    {0xF500, 0xB100, FLOW_MAYBE, {1, 1}, 0},        /* cbz, cbnz */
    {0xFFE0, 0xB660, FLOW_NONE, {1, 2}, 0},         /* cps */
    {0xFE00, 0xDE00, FLOW_NONE, {1, 1}, 0},         /* udf, svc */
    {0xF000, 0xD000, FLOW_MAYBE, {1, 1}, 0},        /* b<cond> */
    {0xF800, 0xE000, FLOW_ALWAYS, {1, 1}, 0},       /* b */
    {0xF800, 0x4800, FLOW_NONE, {2, 2}, 0},         /* ldr from a pool */
    {0xF000, 0x5000, FLOW_NONE, {2, 2}, 0},         /* loads and stores: two registers */
    {0xE000, 0x6000, FLOW_NONE, {2, 2}, 0},         /* ... words and bytes */
    {0xE000, 0x8000, FLOW_NONE, {2, 2}, 0},         /* ... halfwords and the stack */
    {0, 0, FLOW_NONE, {1, 1}, 0},
};

static const struct form wide[] = {
    {0xF800D000, 0xF000D000, FLOW_CALL, {2, 1}, 0},          /* bl */
    {0xF800D000, 0xF0009000, FLOW_ALWAYS, {1, 1}, 0},        /* b.w */
    {0xFFF0D000, 0xF3A08000, FLOW_NONE, {1, 1}, 0},          /* hints */
    {0xFF80D000, 0xF3808000, FLOW_NONE, {4, 2}, 0},          /* mrs, msr, barriers */
    {0xFF80D000, 0xF7808000, FLOW_NONE, {1, 1}, 0},          /* udf.w */
    {0xF800D000, 0xF0008000, FLOW_MAYBE, {1, 1}, 0},         /* b<cond>.w */
    {0xFF80F001, 0xF000C001, FLOW_MAYBE, {1, 1}, 0},         /* wls, le, letp */
    {0xFFF0FFE0, 0xE8D0F000, FLOW_ALWAYS, {2, 2}, 0},        /* tbb, tbh */
    {0xFFFF0000, 0xE89F0000, FLOW_NONE, {1, 1}, 0},          /* clrm */
    {0xFE508000, 0xE8108000, FLOW_INDIRECT, {1, 1}, 0xFFFF}, /* ldm with pc */
    {0xFE400000, 0xE8000000, FLOW_NONE, {1, 1}, 0xFFFF},     /* ldm, stm */
    {0xFF600000, 0xE8400000, FLOW_NONE, {2, 2}, 0},          /* exclusives */
    {0xFE400000, 0xE8400000, FLOW_NONE, {3, 3}, 0},          /* ldrd, strd */
    {0xFF70F000, 0xF850F000, FLOW_INDIRECT, {2, 2}, 0},      /* ldr pc */
    {0xFE000000, 0xF8000000, FLOW_NONE, {2, 2}, 0},          /* other loads and stores */
    {0xFFF0F0F0, 0xFB00F000, FLOW_NONE, {1, 1}, 0},          /* mul */
    {0xFF800000, 0xFB000000, FLOW_NONE, {2, 2}, 0},          /* mla, mls */
    {0xFFD000F0, 0xFB9000F0, FLOW_NONE, {7, 7}, 0},          /* sdiv, udiv */
    {0xFFC00000, 0xFB800000, FLOW_NONE, {4, 4}, 0},          /* smull, umull */
    {0xFFC00000, 0xFBC00000, FLOW_NONE, {5, 5}, 0},          /* smlal, umlal */
    {0, 0, FLOW_NONE, {1, 1}, 0},
};

static const struct form *form_of(uint32_t encoding)
{
    const struct form *form = encoding > UINT16_MAX ? wide : narrow;
    while ((encoding & form->mask) != form->value)
        form++;
    return form;
}

enum flow thumb_flow(uint32_t encoding)
{
    return form_of(encoding)->flow;
}

bool thumb_dispatches(uint32_t encoding)
{
    return ((encoding & ~0x278u) == 0x4487 && encoding != 0x46F7) ||
           (encoding & 0xFFF0FFC0) == 0xF850F000;
}

uint32_t thumb_short_jump(uint32_t encoding, uint32_t address)
{
    return encoding >> 11 == 0x1C ? address + 4 + 2 * ((encoding & 0x3FF) - (encoding & 0x400)) : 0;
}

bool thumb_is_nop(uint32_t encoding)
{
    return encoding == 0xBF00 || encoding == 0x46C0 || encoding == 0xF3AF8000;
}

bool thumb_sets_sp(uint32_t encoding)
{
    return (encoding & 0xFFFFFF87) == 0x4685 || (encoding & 0xFF70F000) == 0xF850D000;
}

unsigned thumb_it_length(uint32_t encoding)
{
    return encoding >> 8 == 0xBF && encoding & 15 ? 4 - (unsigned)__builtin_ctz(encoding) : 0;
}

unsigned thumb_cycles(uint32_t encoding, enum timing timing)
{
    const struct form *form = form_of(encoding);
    return form->cycles[timing] + (unsigned)__builtin_popcount(encoding & form->register_list);
}

static int32_t words(uint32_t register_list)
{
    return 4 * __builtin_popcount(register_list);
}

int32_t thumb_stack_growth(uint32_t encoding)
{
    int32_t byte = (int32_t)(encoding & 0xFF);
    if ((encoding & 0xFFFFFF00) == 0xB000) /* add sp, sub sp */
        return (byte & 0x7F) * (byte & 0x80 ? 4 : -4);
    if ((encoding & 0xFFFFF600) == 0xB400) /* push, pop */
        return encoding & 0x800 ? -words(encoding & 0x1FF) : words(encoding & 0x1FF);
    if (encoding >> 16 == 0xE92D) /* push.w */
        return words(encoding & 0xFFFF);
    if (encoding >> 16 == 0xE8BD) /* pop.w */
        return -words(encoding & 0xFFFF);
    if ((encoding & 0xFFEF0900) == 0xF84D0900) /* ldr, str with write-back */
        return encoding & 0x200 ? -byte : byte;
    if ((encoding & 0xFE6F0000) == 0xE86D0000) /* ldrd, strd with write-back */
        return encoding & 0x800000 ? -4 * byte : 4 * byte;
    return 0;
}
