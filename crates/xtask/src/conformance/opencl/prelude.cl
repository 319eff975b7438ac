// libclc looks for these in Mesa's block of hidden arguments. An HSA code object has another layout.
#define HIDDEN_ARGUMENT(type, offset) (*(constant type *)((constant char *)__builtin_amdgcn_implicitarg_ptr() + (offset)))
#define get_work_dim() ((uint)HIDDEN_ARGUMENT(ushort, 64))
#define get_global_offset(axis) ((uint)(axis) < 3 ? HIDDEN_ARGUMENT(size_t, 40 + 8 * (axis)) : 0)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis) + get_global_offset(axis))
