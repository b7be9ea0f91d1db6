package observations

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"almanac/internal/wire"
	"almanac/schema"
)

// Key is where a warehouse's private key is: the PEM text if it was given, and otherwise a file beside the warehouse.
type Key struct {
	PEM, Warehouse string
}

func (k Key) path() string { return k.Warehouse + ".key" }

// Read gives the signer under an identity, or under one that follows from the key if that is empty.
// The error is fs.ErrNotExist if there is no key.
func (k Key) Read(identity string) (wire.Signer, error) {
	text, name := []byte(k.PEM), "ALMANAC_KEY"
	if k.PEM == "" {
		var err error
		if text, err = os.ReadFile(k.path()); err != nil {
			return wire.Signer{}, err
		}
		name = k.path()
	}
	var private ed25519.PrivateKey
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes) // the message below says what is wanted, and quotes no secret
		private, _ = parsed.(ed25519.PrivateKey)
	}
	if private == nil {
		return wire.Signer{}, fmt.Errorf("found no key in %s, wanted an Ed25519 private key in PEM form; without that a new key is made", name)
	}
	hash := wire.Sum(private[ed25519.SeedSize:]).String()
	if identity == "" {
		identity = wire.ObserverMethod + hash[:32]
	}
	return wire.NewSigner(identity+"#key-"+hash[:12], private), nil
}

// Signer gives the warehouse's signer, and makes a key if there is none. A new key joins the identity that the warehouse has.
func (k Key) Signer(ctx context.Context, db *schema.DB) (wire.Signer, error) {
	identity, err := db.Publisher(ctx)
	if err != nil {
		return wire.Signer{}, err
	}
	if signer, err := k.Read(identity); !errors.Is(err, fs.ErrNotExist) {
		return signer, err
	}
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return wire.Signer{}, err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return wire.Signer{}, err
	}
	err = renameio.WriteFile(k.path(), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}), 0o600, renameio.WithTempDir(filepath.Dir(k.path())))
	if err != nil {
		return wire.Signer{}, err
	}
	return k.Read(identity)
}

// Public gives every key of the warehouse's identity: those that have signed, and the one that will.
func (k Key) Public(ctx context.Context, db *schema.DB) (wire.Keys, error) {
	if err := RequireNoPublisher(ctx, db); err != nil {
		return nil, err
	}
	signer, err := k.Signer(ctx, db)
	if err != nil {
		return nil, err
	}
	return schema.Rows[wire.Key](ctx, db, "SELECT id, x FROM store.keys UNION SELECT ?, ? ORDER BY id", signer.Key.ID, signer.Key.X)
}
