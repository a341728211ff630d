export const metadata = {
  name: "access_review",
  description: "Compares the permissions of accounts with those of their roles",
};

export async function main({
  roles = { editor: ["read", "write"], finance: ["read", "refund", "export"] },
  accounts = [
    { id: "u1", roles: ["editor"], grants: ["read", "write", "delete"] },
    { id: "u2", roles: ["editor", "finance"], grants: ["read", "refund"] },
  ],
} = {}) {
  const review = accounts.map((account) => {
    const allowed = new Set(account.roles.values().flatMap((role) => roles[role]));
    const held = new Set(account.grants);
    console.group("Account %s", account.id);
    console.log({ allowed, held });
    console.groupEnd();
    return {
      id: account.id,
      verdict: held.isSubsetOf(allowed) ? "within role" : "too broad",
      keep: [...held.intersection(allowed)],
      revoke: [...held.difference(allowed)],
      changes: [...held.symmetricDifference(allowed)].toSorted(),
    };
  });
  return { review };
}
