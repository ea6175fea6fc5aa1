"""The GCN builder. Its public names are in `asmgen.gcn`."""
