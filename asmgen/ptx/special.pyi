# Generated from isa/ptx by tools/generate_stubs.py. Run `make stubs` instead of editing it.

from asmgen.ptx.dsl.values import Special

tid: Special
"""The thread's position in its block. (u32)"""
ntid: Special
"""The size of the block, in threads. (u32)"""
ctaid: Special
"""The block's position in the grid. (u32)"""
nctaid: Special
"""The size of the grid, in blocks. (u32)"""
gridid: Special
"""A number that tells this launch from others in its context. (u64)"""
laneid: Special
"""The thread's lane in its warp. (u32)"""
warpid: Special
"""The warp's slot on its multiprocessor, which may change. (u32)"""
nwarpid: Special
"""One more than the largest %warpid. (u32)"""
smid: Special
"""The multiprocessor that runs the thread, which may change. (u32)"""
nsmid: Special
"""One more than the largest %smid. (u32)"""
is_explicit_cluster: Special
"""Whether the launch set clusters. (pred)"""
clusterid: Special
"""The cluster's position in the grid. (u32)"""
nclusterid: Special
"""The size of the grid, in clusters. (u32)"""
cluster_ctaid: Special
"""The block's place in its cluster. (u32)"""
cluster_nctaid: Special
"""The size of the cluster, in blocks. (u32)"""
cluster_ctarank: Special
"""The block's number in its cluster. (u32)"""
cluster_nctarank: Special
"""How many blocks the cluster has. (u32)"""
lanemask_eq: Special
"""The mask of this lane alone. (u32)"""
lanemask_le: Special
"""The mask of this lane and those below it. (u32)"""
lanemask_lt: Special
"""The mask of the lanes below this one. (u32)"""
lanemask_ge: Special
"""The mask of this lane and those above it. (u32)"""
lanemask_gt: Special
"""The mask of the lanes above this one. (u32)"""
clock: Special
"""The low half of the cycle counter. (u32)"""
clock_hi: Special
"""The high half of the cycle counter. (u32)"""
clock64: Special
"""The multiprocessor's cycle counter. (u64)"""
globaltimer: Special
"""The device's time, in nanoseconds. (u64)"""
globaltimer_lo: Special
"""The low half of %globaltimer. (u32)"""
globaltimer_hi: Special
"""The high half of %globaltimer. (u32)"""
pm0: Special
"""A performance counter. (u32)"""
pm1: Special
"""A performance counter. (u32)"""
pm2: Special
"""A performance counter. (u32)"""
pm3: Special
"""A performance counter. (u32)"""
pm4: Special
"""A performance counter. (u32)"""
pm5: Special
"""A performance counter. (u32)"""
pm6: Special
"""A performance counter. (u32)"""
pm7: Special
"""A performance counter. (u32)"""
pm0_64: Special
"""A 64-bit performance counter. (u64)"""
pm1_64: Special
"""A 64-bit performance counter. (u64)"""
pm2_64: Special
"""A 64-bit performance counter. (u64)"""
pm3_64: Special
"""A 64-bit performance counter. (u64)"""
pm4_64: Special
"""A 64-bit performance counter. (u64)"""
pm5_64: Special
"""A 64-bit performance counter. (u64)"""
pm6_64: Special
"""A 64-bit performance counter. (u64)"""
pm7_64: Special
"""A 64-bit performance counter. (u64)"""
dynamic_smem_size: Special
"""The shared memory that the launch asked for. (u32)"""
total_smem_size: Special
"""The block's static and dynamic shared memory. (u32)"""
aggr_smem_size: Special
"""The block's shared memory, with the reserved part. (u32)"""
reserved_smem_offset_begin: Special
"""Where reserved shared memory starts. (b32)"""
reserved_smem_offset_end: Special
"""Where reserved shared memory ends. (b32)"""
reserved_smem_offset_cap: Special
"""The size of reserved shared memory. (b32)"""
reserved_smem_offset_0: Special
"""An offset into reserved shared memory. (b32)"""
reserved_smem_offset_1: Special
"""An offset into reserved shared memory. (b32)"""
perctamemoryoffset: Special
"""Where the block's slice of global memory starts. (u64)"""
perctamemorysize: Special
"""The size of the block's slice of global memory. (u32)"""
locality_domain_id: Special
"""The locality domain's number. (u32)"""
locality_domain_supplemental_sm: Special
"""Undocumented. (u32)"""
envreg0: Special
"""A word that the driver sets before the launch. (b32)"""
envreg1: Special
"""A word that the driver sets before the launch. (b32)"""
envreg2: Special
"""A word that the driver sets before the launch. (b32)"""
envreg3: Special
"""A word that the driver sets before the launch. (b32)"""
envreg4: Special
"""A word that the driver sets before the launch. (b32)"""
envreg5: Special
"""A word that the driver sets before the launch. (b32)"""
envreg6: Special
"""A word that the driver sets before the launch. (b32)"""
envreg7: Special
"""A word that the driver sets before the launch. (b32)"""
envreg8: Special
"""A word that the driver sets before the launch. (b32)"""
envreg9: Special
"""A word that the driver sets before the launch. (b32)"""
envreg10: Special
"""A word that the driver sets before the launch. (b32)"""
envreg11: Special
"""A word that the driver sets before the launch. (b32)"""
envreg12: Special
"""A word that the driver sets before the launch. (b32)"""
envreg13: Special
"""A word that the driver sets before the launch. (b32)"""
envreg14: Special
"""A word that the driver sets before the launch. (b32)"""
envreg15: Special
"""A word that the driver sets before the launch. (b32)"""
envreg16: Special
"""A word that the driver sets before the launch. (b32)"""
envreg17: Special
"""A word that the driver sets before the launch. (b32)"""
envreg18: Special
"""A word that the driver sets before the launch. (b32)"""
envreg19: Special
"""A word that the driver sets before the launch. (b32)"""
envreg20: Special
"""A word that the driver sets before the launch. (b32)"""
envreg21: Special
"""A word that the driver sets before the launch. (b32)"""
envreg22: Special
"""A word that the driver sets before the launch. (b32)"""
envreg23: Special
"""A word that the driver sets before the launch. (b32)"""
envreg24: Special
"""A word that the driver sets before the launch. (b32)"""
envreg25: Special
"""A word that the driver sets before the launch. (b32)"""
envreg26: Special
"""A word that the driver sets before the launch. (b32)"""
envreg27: Special
"""A word that the driver sets before the launch. (b32)"""
envreg28: Special
"""A word that the driver sets before the launch. (b32)"""
envreg29: Special
"""A word that the driver sets before the launch. (b32)"""
envreg30: Special
"""A word that the driver sets before the launch. (b32)"""
envreg31: Special
"""A word that the driver sets before the launch. (b32)"""
current_graph_exec: Special
"""The device graph that is running, or 0. (u64)"""
