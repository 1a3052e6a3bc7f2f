// SPDX-License-Identifier: GPL-3.0-or-later
/* Molecular docking: the energy of each pose of a ligand against every protein atom, in float.  */
#include "yardstick.h"
enum { KINDS = 12 };
typedef struct {
  float x, y, z;
  int kind;
} atom;
typedef struct {
  float radius, hardness, charge, greasiness;
} species;
static int Poses, LigandAtoms, ProteinAtoms;
static atom *Ligand, *Protein;
static species* Field;
static float *Placement, *Energy;

static atom* molecule(int count, double width) {
  atom* atoms = (atom*)resident(count * sizeof *atoms, INPUT);
  for (int i = 0; i < count; i++) {
    atoms[i].x = width * (uniform() - 0.5), atoms[i].y = width * (uniform() - 0.5);
    atoms[i].z = width * (uniform() - 0.5), atoms[i].kind = (int)(KINDS * uniform());
  }
  return atoms;
}

static void setup(void) {
  Poses = pick(65536, 1003), LigandAtoms = pick(22, 7), ProteinAtoms = pick(450, 83);
  Ligand = molecule(LigandAtoms, 7), Protein = molecule(ProteinAtoms, pick(26, 15));
  Field = (species*)random_f32(4 * KINDS, INPUT);
  for (int k = 0; k < KINDS; k++) Field[k].radius += 1, Field[k].charge -= 0.5f;
  Placement = random_f32(6 * Poses, INPUT), Energy = random_f32(Poses, RESULT_F32);
}

/* Three angles and a shift, each in its own row of PLACEMENT, as an affine map.  */
ACC(routine seq)
static DEVICE void pose_matrix(const float* placement, int poses, int p, float m[3][4]) {
  float a = 6 * placement[p], b = 6 * placement[poses + p], c = 6 * placement[2 * poses + p];
  float sa = sinf(a), ca = cosf(a), sb = sinf(b), cb = cosf(b), sc = sinf(c), cc = cosf(c);
  m[0][0] = cb * cc, m[0][1] = sa * sb * cc - ca * sc, m[0][2] = ca * sb * cc + sa * sc;
  m[1][0] = cb * sc, m[1][1] = sa * sb * sc + ca * cc, m[1][2] = ca * sb * sc - sa * cc;
  m[2][0] = -sb, m[2][1] = sa * cb, m[2][2] = ca * cb;
  for (int d = 0; d < 3; d++) m[d][3] = 10 * (placement[(3 + d) * poses + p] - 0.5f);
}

/* Steric, electrostatic and hydrophobic terms, all continuous in the distance.  */
ACC(routine seq)
static DEVICE float contact(float dx, float dy, float dz, species a, species b) {
  float reach = a.radius + b.radius, gap = sqrtf(dx * dx + dy * dy + dz * dz) - reach, energy = 0;
  if (gap < 0) energy -= 4 * (a.hardness + b.hardness) * gap / reach;
  energy += a.charge * b.charge * fminf(1, fmaxf(0, 1 - 0.25f * gap));
  if (a.greasiness > 0.5f && b.greasiness > 0.5f && gap < 2)
    energy -= 0.1f * (a.greasiness + b.greasiness) * (gap < 0 ? 1 : 1 - 0.5f * gap);
  return energy;
}

#ifndef __CUDACC__
static void score(int poses, int ligand_atoms, int protein_atoms, const atom* restrict ligand,
                  const atom* restrict protein, const species* restrict field,
                  const float* restrict placement, float* restrict energy) {
  ACC(parallel loop gang vector default(present))
  OMP(target teams distribute parallel for)
  for (int p = 0; p < poses; p++) {
    float m[3][4], total = 0;
    pose_matrix(placement, poses, p, m);
    for (int l = 0; l < ligand_atoms; l++) {
      atom own = ligand[l];
      float at[3], sum = 0;
      for (int d = 0; d < 3; d++)
        at[d] = m[d][0] * own.x + m[d][1] * own.y + m[d][2] * own.z + m[d][3];
      for (int k = 0; k < protein_atoms; k++)
        sum += contact(at[0] - protein[k].x, at[1] - protein[k].y, at[2] - protein[k].z,
                       field[own.kind], field[protein[k].kind]);
      total += sum;
    }
    energy[p] = total;
  }
}
static void step(void) {
  score(Poses, LigandAtoms, ProteinAtoms, Ligand, Protein, Field, Placement, Energy);
}
#else
/* The protein and its parameters are staged in shared memory.  */
__global__ void score(int poses, int ligand_atoms, int protein_atoms,
                      const atom* __restrict__ ligand, const atom* __restrict__ protein,
                      const species* __restrict__ field, const float* __restrict__ placement,
                      float* __restrict__ energy) {
  extern __shared__ float4 staged[];
  for (int k = threadIdx.x; k < protein_atoms; k += blockDim.x) {
    atom a = protein[k];
    species s = field[a.kind];
    staged[2 * k] = {a.x, a.y, a.z, 0},
               staged[2 * k + 1] = {s.radius, s.hardness, s.charge, s.greasiness};
  }
  __syncthreads();
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= poses) return;
  float m[3][4], total = 0;
  pose_matrix(placement, poses, p, m);
  for (int l = 0; l < ligand_atoms; l++) {
    atom own = ligand[l];
    species kind = field[own.kind];
    float at[3], sum = 0;
    for (int d = 0; d < 3; d++)
      at[d] = m[d][0] * own.x + m[d][1] * own.y + m[d][2] * own.z + m[d][3];
    for (int k = 0; k < protein_atoms; k++) {
      float4 a = staged[2 * k], s = staged[2 * k + 1];
      sum += contact(at[0] - a.x, at[1] - a.y, at[2] - a.z, kind, {s.x, s.y, s.z, s.w});
    }
    total += sum;
  }
  energy[p] = total;
}

static void step(void) {
  score<<<blocks(Poses, 128), 128, 2 * ProteinAtoms * sizeof(float4)>>>(
      Poses, LigandAtoms, ProteinAtoms, dev(Ligand), dev(Protein), dev(Field), dev(Placement),
      dev(Energy));
  wait_for_device();
}
#endif
