#version 460
// Every subgroup operation, some of them with only a part of the subgroup active.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
layout(local_size_x = 64) in;
struct Record { uvec4 seed, results[12]; };
layout(binding = 0) buffer Data { Record records[]; };

void main() {
    uint id = gl_GlobalInvocationID.x, lane = gl_SubgroupInvocationID, next = 0;
#define PUT(a, b, c, d) records[id].results[next++] = uvec4(a, b, c, d)
    uvec4 x = records[id].seed;
    bool odd = (x.x & 1) != 0;
    uint up = subgroupShuffleUp(x.x, 1), down = subgroupShuffleDown(x.y, 2);
    PUT(subgroupShuffle(x.x, x.y % gl_SubgroupSize), subgroupShuffleXor(x.y, 3), lane >= 1 ? up : 0, lane + 2 < gl_SubgroupSize ? down : 0);
    PUT(subgroupRotate(x.x, 3), subgroupClusteredRotate(x.y, 1, 4), subgroupBroadcast(x.z, 2), subgroupQuadBroadcast(x.w, 1));
    PUT(subgroupQuadSwapHorizontal(x.x), subgroupQuadSwapVertical(odd), subgroupQuadSwapDiagonal(x.zw).y, gl_SubgroupID + 16 * gl_NumSubgroups);
    PUT(subgroupClusteredAdd(x.x, 4), subgroupClusteredMax(int(x.y), 2), subgroupClusteredOr(odd, 4), subgroupClusteredMul(x.w, 1));
    PUT(gl_SubgroupEqMask.x ^ gl_SubgroupLtMask.y, gl_SubgroupGeMask.x & 255, gl_SubgroupGtMask.x & 255, gl_SubgroupLeMask.x);
    if ((x.y & 3) == 0) return;
    uvec4 ballot = subgroupBallot(odd || subgroupElect());
    PUT(subgroupAll(odd), subgroupAny(odd), subgroupAllEqual(x.xy >> 31), subgroupBroadcastFirst(x.zw).y);
    PUT(ballot.x, subgroupInverseBallot(ballot), subgroupBallotBitExtract(ballot, 1), subgroupBallotFindLSB(ballot) + 256 * subgroupBallotFindMSB(ballot));
    PUT(subgroupBallotBitCount(ballot), subgroupBallotInclusiveBitCount(ballot), subgroupBallotExclusiveBitCount(ballot), subgroupXor(odd));
    PUT(subgroupAdd(x.x), subgroupInclusiveMul(x.y | 1), subgroupExclusiveMin(x.z), subgroupExclusiveMax(int(x.w)));
    PUT(subgroupAnd(x.x | 0xffff), subgroupInclusiveOr(x.y), subgroupExclusiveXor(x.z), subgroupInclusiveAnd(odd));
    vec2 f = vec2(x.xy & 15);
    PUT(subgroupExclusiveAdd(f).y, subgroupMin(f.x), subgroupInclusiveMax(float16_t(f.y)), subgroupAdd(double(f.x)));
    PUT(subgroupAdd(uint8_t(x.x)), subgroupMin(int8_t(x.y)), subgroupInclusiveAdd(pack64(x.zw)) >> 20, subgroupMul(odd ? -1.0 : 1.0) + 1);
}
