// Runs the examples of examples.json in one preview, on the published SDK. Most are fragments, so this supplies what
// they take for granted. What becomes of each goes to events.jsonl.
const fs = require("fs");
const path = require("path");
const sdk = require("@pulumi/confluentcloud");
const { examples, types, kafka, registry } = require("./examples.json");

const record = (example, kind, text = "") =>
    fs.appendFileSync("events.jsonl", JSON.stringify({ example, kind, text }) + "\n");
const unknown = () => pulumi.output(pulumi.unknown);

// A stand-in is whatever an example uses and does not define. Within a string it is a text that suits its own name.
const STAND_IN = Symbol();
function standIn(name) {
    const special = { [STAND_IN]: name, [Symbol.toPrimitive]: () => texts[name] ?? "sa-abc123" };
    const plain = (key) => typeof key === "symbol" || key === "then" || key.startsWith("__");
    return new Proxy(function () {}, {
        get: (_, key) => (plain(key) ? special[key] : standIn(key)),
        apply: () => standIn(name),
        construct: () => standIn(name),
    });
}

const crn = `crn://confluent.cloud/organization=1/environment=${kafka.Environment}/cloud-cluster=${kafka.ID}`;
const texts = { rbacCrn: crn, resourceName: crn, topicName: "orders", name: "orders", schemaIdentifier: "100001" };

// As the value of an input, a stand-in is what suits the end of that input's path, or else unknown.
const values = (access) => ({
    "environment.id": kafka.Environment,
    "environments.id": kafka.Environment,
    "kafkaCluster.id": kafka.ID,
    "schemaRegistryCluster.id": registry.ID,
    "owner.id": "sa-abc123",
    "owner.kind": "ServiceAccount",
    "owner.apiVersion": "iam/v2",
    "principal.id": "sa-abc123",
    "computePool.id": "lfcp-abc123",
    "organization.id": "00000000-0000-0000-0000-000000000000",
    "credentials.key": access.Key,
    "credentials.secret": access.Secret,
    restEndpoint: access.Endpoint,
    bootstrapEndpoint: "SASL_SSL://localhost:9092",
    crnPattern: crn,
    topicName: "orders",
    schema: '{"type": "record", "name": "Order", "fields": []}',
});

// fill replaces stand-ins, <placeholders> and the paths of archives.
function fill(value, at, known, otherwise) {
    if (value?.[STAND_IN] || (typeof value === "string" && /^<.* .*>$/.test(value))) {
        return known[at.slice(-2).join(".")] ?? known[at.at(-1)] ?? otherwise(value);
    }
    if (typeof value === "string" && /^[^:]*\.(zip|jar)$/.test(value)) {
        const file = path.resolve("archive" + path.extname(value));
        fs.writeFileSync(file, "");
        return file;
    }
    if (value instanceof Promise) return value.then((v) => fill(v, at, known, otherwise));
    if (Array.isArray(value)) return value.map((v) => fill(v, at, known, otherwise));
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, fill(v, [...at, k], known, otherwise)]));
}

// The docs leave out the provider. A resource that has no credentials of its own counts on the provider's.
const endpoint = process.env.SANDBOX_URL;
const cloudOnly = new sdk.Provider("cloud-only", { endpoint });
const complete = new sdk.Provider("complete", {
    endpoint,
    kafkaId: kafka.ID, kafkaRestEndpoint: endpoint, kafkaApiKey: kafka.Key, kafkaApiSecret: kafka.Secret,
    schemaRegistryId: registry.ID, schemaRegistryRestEndpoint: endpoint, catalogRestEndpoint: endpoint,
    schemaRegistryApiKey: registry.Key, schemaRegistryApiSecret: registry.Secret,
    organizationId: values(kafka)["organization.id"], environmentId: kafka.Environment,
    flinkComputePoolId: "lfcp-abc123", flinkPrincipalId: "sa-abc123", flinkRestEndpoint: endpoint,
    flinkApiKey: kafka.Key, flinkApiSecret: kafka.Secret,
    tableflowApiKey: kafka.Key, tableflowApiSecret: kafka.Secret,
});
const options = (args) => ({ provider: args?.credentials ? cloudOnly : complete });

// sdkFor gives the SDK as one example sees it. A type that the engine lacks is passed over.
function sdkFor(id, pending) {
    const resource = (type, known) =>
        function (name, args) {
            if (!types.includes(type)) return new Proxy({}, { get: unknown });
            record(id, "used", type);
            const made = new sdk[type](`${id}/${name}`, fill(args, [], known, unknown), options(args));
            pending.push(made.urn.promise());
            return made;
        };
    const lookup = (type, known) => (args) => {
        if (types.includes(type)) {
            record(id, "used", type);
            // A lookup cannot take an unknown value.
            const result = sdk[type](fill(args ?? {}, [], known, String), options(args));
            pending.push(result.catch((error) => record(id, "lookup failed", error.message)));
        }
        return Promise.resolve(standIn(type));
    };
    return new Proxy({}, {
        get(_, type) {
            const known = values(/Schema|Subject|Tag|Business|Entity/.test(type) ? registry : kafka);
            if (type.endsWith("Output")) return () => standIn(type); // Its inputs are unknown, so no call is made.
            return type.startsWith("get") ? lookup(type, known) : resource(type, known);
        },
    });
}

async function run(id, code) {
    const pending = [];
    const confluentcloud = sdkFor(id, pending);
    const scope = new Proxy({ confluentcloud, [Symbol.unscopables]: undefined }, {
        has: (_, name) => !(name in globalThis),
        get: (known, name) => (name in known ? known[name] : standIn(name)),
    });
    // Only its imports and exports keep an example from being plain JavaScript.
    const body = code.replace(/^import .*/gm, "").replace(/^export const/gm, "const").replace(/^export =/m, "return");
    try {
        const main = new Function("scope", `with (scope) { ${body}\n}`)(scope);
        await main?.();
    } catch (error) {
        record(id, "broken", String(error));
    }
    await Promise.all(pending);
    record(id, "done");
}

for (const [id, code] of Object.entries(examples)) run(id, code);
