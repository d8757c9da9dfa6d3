static int load(global int *p) { return p[1]; }
static int twice(global int *p) { return load(p) * load(p + 8); }
kernel void k(global int *p) { *p = twice(p); }
