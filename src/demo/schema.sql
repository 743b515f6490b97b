-- Lets another process read the file while the app writes to it.
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;

CREATE TABLE IF NOT EXISTS customers (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL UNIQUE COLLATE NOCASE,
    studio TEXT NOT NULL COLLATE NOCASE,
    salt TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    confirmed INTEGER NOT NULL DEFAULT 0,
    admin INTEGER NOT NULL DEFAULT 0
);

-- Sessions, and the secrets of mailed links and codes.
CREATE TABLE IF NOT EXISTS tokens (
    secret TEXT NOT NULL,
    purpose TEXT NOT NULL,
    customer_id INTEGER NOT NULL REFERENCES customers,
    PRIMARY KEY (secret, purpose, customer_id)
);

CREATE TABLE IF NOT EXISTS bookings (
    id INTEGER PRIMARY KEY,
    studio TEXT NOT NULL COLLATE NOCASE,
    reference TEXT NOT NULL,
    customer_id INTEGER NOT NULL REFERENCES customers,
    room TEXT NOT NULL,
    date TEXT NOT NULL,
    start_hour INTEGER NOT NULL,
    hours INTEGER NOT NULL,
    people INTEGER NOT NULL,
    price_cents INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'Confirmed',
    fee_cents INTEGER,
    idempotency_key TEXT,
    UNIQUE (studio, reference),
    UNIQUE (customer_id, idempotency_key)
);
