/* A handler that could reset the counters makes every probe keep its guard. It never runs, so a
 * plain build may leave the symbol unresolved. */
void bareprof_reset(void);

void SysTick_Handler(void)
{
    bareprof_reset();
}
